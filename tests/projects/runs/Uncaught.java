/** A thread dies of an exception whose getMessage has an effect. */
public class Uncaught {
  static int asked;

  static class Counting extends RuntimeException {
    private static final long serialVersionUID = 1;

    Counting() {
      super("\u001b[2J");
    }

    @Override
    public String getMessage() {
      return "asked " + ++asked;
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    Thread worker = new Thread(() -> {
      throw new Counting();
    });
    worker.start();
    worker.join();
  }
}
