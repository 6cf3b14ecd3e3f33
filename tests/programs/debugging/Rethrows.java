/** A worker dies of an exception that looks like earlier ones, and that is rethrown on its way. */
public class Rethrows {
  static void check(int round) {
    throw new IllegalStateException("no luck"); // the throw
  }

  static void work(int round) {
    try {
      check(round); // the check
    } catch (IllegalStateException e) {
      if (round == 3) throw e;
    }
    work(round + 1);
  }

  public static void main(String[] args) throws InterruptedException {
    Thread worker = new Thread(() -> work(0), "worker");
    worker.start();
    worker.join();
    throw new UnsupportedOperationException("second");
  }
}
