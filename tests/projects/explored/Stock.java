/** The argument says what two clerks do, one of which is a lost update. */
public class Stock {
  static int items;

  public static void main(String[] args) throws Exception {
    Runnable clerk = () -> {
      switch (args[0]) {
        case "racy":
          items++; // lost here
          break;
        case "harmless":
          items = 2;
          break;
        case "throwing":
          Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {});
          throw new IllegalStateException("\u001b[2J");
        case "spinning":
          while (items == 0) {}
          break;
        default:
          synchronized (Stock.class) {
            items++;
          }
      }
    };
    Thread first = new Thread(clerk, "first"), second = new Thread(clerk, "second");
    first.start();
    second.start();
    first.join();
    second.join();
    System.out.println(items + " items");
    if (items == 1) System.exit(7);
  }
}
