// min-jdk: 8
// reaches: ThreadDumps.show:(Ljava/lang/Thread;Ljava/lang/Thread$State;)V
// never: ThreadDumps.<init>:()V
// What ThreadMXBean says of threads that wait, or have been notified.

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

public class ThreadDumps extends Scaffold {
    static final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    static final Object monitor = new Object();

    static Thread waiting(long millis) {
        return spawn(() -> {
            synchronized (ThreadDumps.class) {
                synchronized (monitor) {
                    monitor.wait(millis);
                }
            }
        });
    }

    static void show(Thread thread, Thread.State awaited) throws InterruptedException {
        while (thread.getState() != awaited) Thread.sleep(1);
        Thread.sleep(20);
        ThreadInfo info = threads.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        boolean namesMonitor = monitor.toString().equals(info.getLockName());
        System.out.println(info.getThreadState() + " " + namesMonitor + " " + info.getLockOwnerName());
        System.out.println(info.isInNative() + " " + info.getLockedMonitors().length);
        System.out.println(threads.getThreadInfo(thread.getId()).getThreadState());
    }

    public static void main(String[] args) throws Exception {
        for (long millis : new long[] {0, 600_000}) {
            Thread waiter = waiting(millis);
            show(waiter, millis == 0 ? Thread.State.WAITING : Thread.State.TIMED_WAITING);
            synchronized (monitor) {
                monitor.notify();
                show(waiter, Thread.State.BLOCKED);
            }
            waiter.join();
        }
        System.out.println(Arrays.stream(threads.dumpAllThreads(false, false))
                .filter(info -> info.getThreadName().contains("Wiretap"))
                .count());
    }
}
