// More virtual threads are alive at once than could each have a large buffer, and they change carriers often.
// min-jdk: 21
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

public class Crowd {
  static final int THREADS = 1000;
  static final CountDownLatch ALIVE = new CountDownLatch(THREADS);

  static void step() {}

  static Void walk() throws InterruptedException {
    ALIVE.countDown();
    for (int steps = 0; steps < 3000; steps++) {
      step();
      if (steps == 10) ALIVE.await();
      if (steps % 2500 == 20) Thread.yield();
    }
    return null;
  }

  public static void main(String[] args) throws Exception {
    ExecutorService executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    for (int i = 0; i < THREADS; i++) executor.submit(Crowd::walk);
    executor.shutdown();
    executor.awaitTermination(1, TimeUnit.HOURS);
  }
}
