import static org.junit.Assert.assertEquals;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.Test;

public class TillTest {
  int cash;
  volatile boolean isOpen;

  @Test(timeout = 1000)
  public void losesMoney() throws Exception {
    Thread other = new Thread(() -> cash++);
    other.start();
    cash++;
    other.join();
    assertEquals(2, cash);
  }

  @Test
  public void missesTheOpening() throws Exception {
    new Thread(() -> {
      isOpen = true;
      synchronized (this) {
        notify();
      }
    }).start();
    if (!isOpen) {
      synchronized (this) {
        wait();
      }
    }
  }

  @Test
  public void waitsAllNight() throws Exception {
    new CountDownLatch(1).await(8, TimeUnit.HOURS);
  }
}
