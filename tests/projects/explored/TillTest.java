import static org.junit.Assert.assertEquals;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.Test;

public class TillTest {
  int cash;

  @Test(timeout = 1000)
  public void losesMoney() throws Exception {
    Thread other = new Thread(() -> cash++);
    other.start();
    cash++;
    other.join();
    assertEquals(2, cash);
  }

  @Test
  public void neverWakes() throws Exception {
    Thread.sleep(3_600_000);
    new CountDownLatch(1).await();
  }

  @Test
  public void waitsAllNight() throws Exception {
    new CountDownLatch(1).await(8, TimeUnit.HOURS);
  }
}
