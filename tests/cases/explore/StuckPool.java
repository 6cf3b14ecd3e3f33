// expect: fails
// failure: deadlock
// Two explicit locks are crossed in a pool, while a timer ticks on and main waits "for ever".

import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

public class StuckPool {
    static void both(ReentrantLock first, ReentrantLock second) {
        first.lock();
        second.lock();
        second.unlock();
        first.unlock();
    }

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        timer.scheduleAtFixedRate(() -> {}, 1, 1, TimeUnit.SECONDS);
        ReentrantLock a = new ReentrantLock(), b = new ReentrantLock();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        pool.execute(() -> both(a, b));
        pool.execute(() -> both(b, a));
        pool.shutdown();
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
        timer.shutdown();
        System.out.println("ok");
    }
}
