// min-jdk: 21
// reaches: VirtualThreadMonitors.takeTurn:(I)V
// never: VirtualThreadMonitors.unused:()V

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads change carriers as they block, with monitors held and without. */
public class VirtualThreadMonitors {
    static final Object LOCK = new Object();
    static final ThreadLocal<Integer> ID = new ThreadLocal<>();
    static int turn;
    static int total;

    static void takeTurn(int id) throws InterruptedException {
        ID.set(id);
        Thread.sleep(1);
        synchronized (LOCK) {
            while (turn != id) LOCK.wait();
            Thread.yield();
            System.out.println("turn " + ID.get() + ", virtual " + Thread.currentThread().isVirtual());
            turn++;
            LOCK.notifyAll();
        }
    }

    static synchronized void add(int amount) {
        total += amount;
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 7; i >= 0; i--) {
                int id = i;
                threads.submit(() -> {
                    takeTurn(id);
                    return null;
                });
            }
        }
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 200; i++) {
                threads.submit(() -> {
                    add(queue.take());
                    return null;
                });
            }
            for (int i = 0; i < 200; i++) queue.put(i);
        }
        System.out.println("total " + total);

        Thread parked = Thread.ofVirtual().name("parked").start(() -> {
            while (!Thread.interrupted()) LockSupport.park();
        });
        while (parked.getState() != Thread.State.WAITING) Thread.yield();
        System.out.println(parked.getName() + " in " + parked.getThreadGroup().getName() + ", daemon " + parked.isDaemon());
        parked.interrupt();
        parked.join();
    }
}
