import static org.junit.Assert.assertEquals;

import org.junit.Test;

/** A test that fails after one of its threads has died. */
public class FailingTest {
  @Test
  public void counts() throws InterruptedException {
    Thread helper = new Thread(() -> Rethrows.check(0));
    helper.start();
    helper.join();
    assertEquals(2, 1); // the assertion
  }
}
