// min-jdk: 8
// exit: 9
// reaches: HaltInAWorker.lastCall:()V
// never: HaltInAWorker.hook:()V
// never: HaltInAWorker.afterHalt:()V

import java.util.concurrent.CountDownLatch;

/** Runtime.halt runs no hooks and waits for nobody, yet the results must be complete. */
public class HaltInAWorker {
    static final Object LOCK = new Object();
    static final CountDownLatch LOCKED = new CountDownLatch(1);
    static volatile long spins;

    static void hook() {
        System.out.println("hook");
    }

    static void lastCall() {
        System.out.println("halting");
        Runtime.getRuntime().halt(9);
    }

    static void afterHalt() {}

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(HaltInAWorker::hook));
        new Thread(() -> {
            while (true) spins++;
        }).start();
        new Thread(() -> {
            synchronized (LOCK) {
                LOCKED.countDown();
                while (spins < 10_000) Thread.yield();
                lastCall();
            }
        }).start();
        LOCKED.await();
        synchronized (LOCK) {
            afterHalt();
        }
    }
}
