import org.junit.Test;

public class SouthTest {
    @Test
    public void meets() throws Exception {
        Meeting.attend("South");
    }
}
