// min-jdk: 8
// reaches: DeadlockDetected.cross:(Ljava/lang/Object;Ljava/lang/Object;)V
// never: DeadlockDetected.gotBoth:()V

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;

/** A program's own deadlock detector must find threads that a scheduler has stopped. */
public class DeadlockDetected {
    static final CountDownLatch BOTH_HOLD_ONE = new CountDownLatch(2);

    static void gotBoth() {}

    static void cross(Object first, Object second) {
        synchronized (first) {
            BOTH_HOLD_ONE.countDown();
            while (BOTH_HOLD_ONE.getCount() > 0) Thread.yield();
            synchronized (second) {
                gotBoth();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Object left = new Object(), right = new Object();
        Thread[] threads = {new Thread(() -> cross(left, right), "a"), new Thread(() -> cross(right, left), "b")};
        for (Thread thread : threads) {
            thread.setDaemon(true);
            thread.start();
        }
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        long[] stuck = null;
        for (int tries = 0; stuck == null && tries < 500; tries++) {
            Thread.sleep(10);
            stuck = bean.findMonitorDeadlockedThreads();
        }
        TreeSet<String> report = new TreeSet<>();
        for (ThreadInfo info : bean.getThreadInfo(stuck, 1)) {
            report.add(info.getThreadName() + " " + info.getThreadState() + " by " + info.getLockOwnerName()
                    + " in " + info.getStackTrace()[0].getMethodName());
        }
        System.out.println(report);
    }
}
