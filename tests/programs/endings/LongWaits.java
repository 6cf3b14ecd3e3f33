// Threads wait for a day in every way there is, until the main thread interrupts them.

import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

public class LongWaits {
    static final long DAY_IN_MILLIS = 86_400_000;

    interface Wait {
        void begin() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        Wait[] waits = {
            () -> Thread.sleep(DAY_IN_MILLIS),
            () -> main.join(DAY_IN_MILLIS),
            () -> new CountDownLatch(1).await(1, TimeUnit.DAYS),
            () -> Selector.open().select(DAY_IN_MILLIS),
        };
        List<Thread> waiters = new ArrayList<>();
        for (Wait wait : waits) waiters.add(new Thread(() -> measure(wait)));
        waiters.forEach(Thread::start);
        Thread.sleep(100);
        waiters.forEach(Thread::interrupt);
    }

    static void measure(Wait wait) {
        long start = System.nanoTime();
        String ending = "returned";
        try {
            wait.begin();
        } catch (Exception e) {
            ending = e.toString();
        }
        System.out.println(ending + " after " + (System.nanoTime() - start));
    }
}
