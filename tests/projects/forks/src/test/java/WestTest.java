import org.junit.Test;

public class WestTest {
    @Test
    public void meets() throws Exception {
        Meeting.attend("West");
    }
}
