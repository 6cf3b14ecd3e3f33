import org.testng.annotations.AfterClass;
import org.testng.annotations.Test;

public class TestNgCases {
  /** TestNG names its results by this. */
  @Override
  public String toString() {
    return "cases at " + System.nanoTime();
  }

  @Test(expectedExceptions = ArithmeticException.class)
  public void passes() {
    throw new ArithmeticException();
  }

  @Test
  public void fails() {
    throw new AssertionError("no");
  }

  @Test(dependsOnMethods = "fails")
  public void depends() {}

  @AfterClass(alwaysRun = true)
  public void tearDown() {
    throw new IllegalStateException("no server");
  }
}
