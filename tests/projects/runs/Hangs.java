/** Never ends by itself. With an argument, neither does its shutdown hook. */
public class Hangs {
  static void hang() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException interrupted) {
      throw new AssertionError(interrupted);
    }
  }

  public static void main(String[] arguments) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      System.out.println("stopping");
      if (arguments.length > 0) {
        hang();
      }
    }));
    System.out.println("ready");
    hang();
  }
}
