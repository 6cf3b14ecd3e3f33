// expect: passes
// Tight time-outs hold, wanted ones happen, the clocks agree with the sleeps, and an hour takes no time.

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class Deadlines {
    static volatile boolean isDone;

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        ExecutorService pool = Executors.newCachedThreadPool();

        long nanos = System.nanoTime(), millis = System.currentTimeMillis();
        Instant instant = Instant.now();
        pool.submit(() -> nap(40)).get(50, TimeUnit.MILLISECONDS);
        check(System.nanoTime() - nanos >= 40_000_000 && System.currentTimeMillis() - millis >= 40, "slept too little");
        check(Duration.between(instant, Instant.now()).toMillis() >= 40, "Instant lags");

        // A sleep that ends early carries the clock past this deadline.
        pool.submit(() -> nap(300));
        pool.submit(() -> nap(20) && (isDone = true));
        for (long end = System.nanoTime() + 100_000_000; !isDone; Thread.sleep(1)) {
            check(System.nanoTime() < end, "polled in vain");
        }

        Future<Boolean> slow = pool.submit(() -> nap(1500));
        try {
            slow.get(500, TimeUnit.MILLISECONDS);
            check(false, "no time-out");
        } catch (TimeoutException wanted) {
            slow.cancel(true);
        }

        Lock lock = new ReentrantLock();
        lock.lock();
        Date later = new Date(System.currentTimeMillis() + 3_600_000);
        check(!lock.newCondition().awaitUntil(later) && !new Date().before(later), "woke before the date");
        pool.shutdown();
        check(pool.awaitTermination(1, TimeUnit.SECONDS), "the pool is stuck");
        System.out.println("ok");
    }

    static boolean nap(long millis) throws InterruptedException {
        Thread.sleep(millis);
        return true;
    }

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }
}
