import junit.framework.TestCase;

public class Junit3Cases extends TestCase {
  public void testPasses() {}

  public void testFails() {
    fail("no");
  }

  public void testThrows() {
    throw new IllegalStateException();
  }
}
