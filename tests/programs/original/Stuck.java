import java.util.concurrent.CountDownLatch;

/** Counts to its argument, deadlocks two threads, prints "ready" and never ends. */
public class Stuck {
    static final CountDownLatch BOTH_HOLD = new CountDownLatch(2);
    static int count;

    static void cross(Object first, Object second) {
        synchronized (first) {
            BOTH_HOLD.countDown();
            while (BOTH_HOLD.getCount() > 0) Thread.yield();
            synchronized (second) {
                count = -1;
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int left = Integer.parseInt(args[0]); left > 0; left--) count++;
        Object a = new Object();
        Object b = new Object();
        Thread[] threads = {new Thread(() -> cross(a, b)), new Thread(() -> cross(b, a))};
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        }
        System.out.println("ready");
        threads[0].join();
    }
}
