import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Correct tests whose limits leave little slack. */
public class Timeouts {
  @Test
  @Timeout(value = 700, unit = TimeUnit.MILLISECONDS)
  void workersFinish() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(3);
    CountDownLatch done = new CountDownLatch(3);
    AtomicInteger count = new AtomicInteger();
    for (int i = 1; i <= 3; i++) {
      int nap = 100 * i;
      pool.submit(() -> {
        for (int round = 0; round < 2; round++) {
          Thread.sleep(nap);
          count.incrementAndGet();
        }
        done.countDown();
        return null;
      });
    }
    assertTrue(done.await(650, TimeUnit.MILLISECONDS));
    assertEquals(6, count.get());
    pool.shutdown();
  }

  @Test
  @Timeout(value = 61, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aMinutePasses() {
    assertTimeout(Duration.ofMillis(60), () -> Thread.sleep(50));
    assertTimeoutPreemptively(Duration.ofMillis(60_010), () -> Thread.sleep(60_000));
  }
}
