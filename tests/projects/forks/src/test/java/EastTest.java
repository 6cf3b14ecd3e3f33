import org.junit.Test;

public class EastTest {
    @Test
    public void meets() throws Exception {
        Meeting.attend("East");
    }
}
