// min-jdk: 8
// reaches: ReentrantWait.descend:(I)V
// reaches: ReentrantWait.signal:()V
// never: ReentrantWait.unused:()V

/** wait() gives up every level of its own monitor and none of any other, wherever it is called from. */
public class ReentrantWait {
    static final Object OUTER = new Object();
    boolean waiting;
    boolean signalled;

    synchronized void descend(int depth) throws Exception {
        synchronized (this) {
            if (depth > 0) {
                descend(depth - 1);
            } else {
                waiting = true;
                notifyAll();
                while (!signalled) wait();
                // These two waits happen in library code, which has no probes.
                java.util.concurrent.TimeUnit.MILLISECONDS.timedWait(this, 1);
                Object.class.getMethod("wait", long.class).invoke(this, 1L);
            }
        }
        System.out.println("depth " + depth + " holds " + Thread.holdsLock(this) + " " + Thread.holdsLock(OUTER));
    }

    synchronized void signal() throws InterruptedException {
        while (!waiting) wait();
        System.out.println("entered while the other thread waits");
        signalled = true;
        notify();
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        ReentrantWait monitor = new ReentrantWait();
        Thread signaller = new Thread(() -> {
            try {
                monitor.signal();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            synchronized (OUTER) {
                System.out.println("the outer lock came free only now");
            }
        });
        synchronized (OUTER) {
            signaller.start();
            monitor.descend(3);
            System.out.println("left, holds " + Thread.holdsLock(monitor));
        }
        // join() waits on the thread's own monitor, and the JVM notifies that as the thread ends.
        synchronized (signaller) {
            signaller.join();
        }
        Thread brief = new Thread(() -> System.out.println("brief"));
        synchronized (brief) {
            brief.start();
            while (brief.isAlive()) brief.wait();
        }
        System.out.println("woken by the end of a thread");
    }
}
