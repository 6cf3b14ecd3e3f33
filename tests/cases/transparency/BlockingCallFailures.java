// min-jdk: 8
// reaches: BlockingCallFailures.show:(Ljava/lang/String;LBlockingCallFailures$Call;)V
// never: BlockingCallFailures.unused:()V

import java.util.concurrent.locks.LockSupport;

/** An agent that wraps sleep, wait and join must fail as they do: same type, message, frames and interrupt flag. */
public class BlockingCallFailures {
    static final Object LOCK = new Object();

    interface Call {
        void run() throws Exception;
    }

    static void show(String what, Call call) {
        try {
            call.run();
            System.out.println(what + ": returned");
        } catch (Exception e) {
            System.out.println(what + ": " + e);
            for (StackTraceElement frame : e.getStackTrace()) System.out.println("    " + frame);
        }
        System.out.println("  interrupted " + Thread.interrupted() + ", holds lock " + Thread.holdsLock(LOCK));
    }

    static void showInterrupted(String what, Call call) {
        Thread.currentThread().interrupt();
        show(what + " after interrupt", call);
    }

    static void showInterruptedDuring(String what, Call call) throws InterruptedException {
        Thread thread = new Thread(() -> show("interrupt during " + what, call));
        thread.start();
        Thread.sleep(20);
        thread.interrupt();
        thread.join();
    }

    static void waitLocked(long millis, int nanos) throws InterruptedException {
        synchronized (LOCK) {
            LOCK.wait(millis, nanos);
        }
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        Object nothing = null;
        show("wait without the lock", () -> LOCK.wait());
        show("notify without the lock", () -> LOCK.notify());
        show("notifyAll without the lock", () -> LOCK.notifyAll());
        show("wait on null", () -> nothing.wait());
        show("negative wait", () -> waitLocked(-1, 0));
        show("too many nanoseconds", () -> waitLocked(1, 1_000_000));
        show("negative sleep", () -> Thread.sleep(-1));
        show("negative join", () -> main.join(-1));
        show("second start", () -> main.start());
        show("join before start", () -> new Thread().join());

        showInterrupted("sleep(0)", () -> Thread.sleep(0));
        showInterrupted("wait", () -> waitLocked(0, 0));
        showInterrupted("wait without the lock", () -> LOCK.wait());
        showInterrupted("join", () -> main.join());
        showInterrupted("park", () -> LockSupport.park());
        showInterrupted("yield", () -> Thread.yield());

        showInterruptedDuring("sleep", () -> Thread.sleep(Long.MAX_VALUE));
        showInterruptedDuring("wait", () -> waitLocked(Long.MAX_VALUE, 0));
        showInterruptedDuring("join", () -> main.join());
    }
}
