import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ShopTest {
  @Test
  public void opens() {}

  /** Fails with a message that only a replay can repeat. */
  @Test
  public void countsStock() {
    assertEquals("at " + System.nanoTime(), 3, 2);
  }
}
