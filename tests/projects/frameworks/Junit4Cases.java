import org.junit.Assert;
import org.junit.Assume;
import org.junit.BeforeClass;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Suite;

@RunWith(Suite.class)
@Suite.SuiteClasses({Junit4Cases.Plain.class, Junit4Cases.Broken.class})
public class Junit4Cases {
  public static class Plain {
    @Test
    public void passes() {}

    @Test
    public void fails() {
      Assert.assertEquals("left", "right");
    }

    @Test
    public void assumes() {
      Assume.assumeTrue("elsewhere", false);
    }

    @Ignore
    @Test
    public void ignored() {}
  }

  public static class Broken {
    @BeforeClass
    public static void setUp() {
      throw new IllegalStateException("no server");
    }

    @Test
    public void neverRuns() {}
  }
}
