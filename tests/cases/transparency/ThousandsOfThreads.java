// min-jdk: 8
// reaches: ThousandsOfThreads.add:(I)V
// never: ThousandsOfThreads.unused:()V

import java.util.concurrent.CountDownLatch;

/** Tables indexed by thread id must grow, and a file or a buffer for each thread must go when the thread does. */
public class ThousandsOfThreads {
    static long total;

    static synchronized void add(int amount) {
        total += amount;
    }

    static void unused() {}

    static void runTogether(int count) throws InterruptedException {
        CountDownLatch allAlive = new CountDownLatch(count);
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int amount = i;
            threads[i] = new Thread(() -> {
                add(amount);
                allAlive.countDown();
                try {
                    allAlive.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws Exception {
        // The agent must take no numbers from the names of threads, and put none of its own in this group.
        System.out.println(new Thread().getName() + " of " + Thread.activeCount());
        for (int i = 0; i < 450; i++) runTogether(4);
        runTogether(200);
        // Threads that never start use up ids too.
        for (int i = 0; i < 70_000; i++) new Thread("unstarted");
        runTogether(2);
        System.out.println("total " + total + ", then " + new Thread().getName());
    }
}
