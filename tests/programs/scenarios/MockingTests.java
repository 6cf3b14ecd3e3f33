// min-jdk: 11
// classpath: /usr/share/java/junit-jupiter-api.jar
// classpath: /usr/share/java/junit-jupiter-engine.jar
// classpath: /usr/share/java/junit-platform-commons.jar
// classpath: /usr/share/java/junit-platform-console.jar
// classpath: /usr/share/java/opentest4j.jar
// classpath: /usr/share/java/mockito-core.jar
// classpath: /usr/share/java/byte-buddy.jar
// classpath: /usr/share/java/byte-buddy-agent.jar
// Tests that mock a final class, which only Mockito's self-attaching agent can do. One of them fails.

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.UUID;
import org.junit.jupiter.api.Test;

public class MockingTests {
    static final class Till {
        int total;

        String receipt() {
            return "real";
        }

        void add(int amount) {
            total += amount;
        }
    }

    @Test
    void stubsAFinalClass() {
        Till till = mock(Till.class);
        String receipt = UUID.randomUUID().toString();
        when(till.receipt()).thenReturn(receipt);
        assertEquals(receipt, till.receipt());
        System.out.println(till + " gave " + receipt);
    }

    @Test
    void spiesOnTwoThreads() throws InterruptedException {
        Till till = spy(new Till());
        Runnable customer = () -> {
            for (int i = 0; i < 20; i++) till.add(i);
        };
        Thread other = new Thread(customer);
        other.start();
        customer.run();
        other.join();
        verify(till, times(2)).add(7);
        System.out.println("total " + till.total);
    }

    @Test
    void fails() {
        assertEquals(UUID.randomUUID().toString(), new Till().receipt());
    }
}
