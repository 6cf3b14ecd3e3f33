import org.junit.Test;

public class NorthTest {
    @Test
    public void meets() throws Exception {
        Meeting.attend("North");
    }
}
