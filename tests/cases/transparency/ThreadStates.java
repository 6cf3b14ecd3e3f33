// min-jdk: 8
// reaches: ThreadStates.observe:(Ljava/lang/String;Ljava/lang/Thread$State;LThreadStates$Blocking;)V
// reaches: ThreadStates.contend:()V
// never: ThreadStates.unused:()V

import java.util.concurrent.locks.LockSupport;

/** Programs poll getState() to learn that a thread has blocked. Waiting for a turn must not show in it. */
public class ThreadStates {
    static final Object LOCK = new Object();
    static volatile boolean stop;

    interface Blocking {
        void run() throws InterruptedException;
    }

    static Thread start(Blocking body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException expected) {
                // This is how observe() ends the thread.
            }
        });
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void observe(String what, Thread.State state, Blocking body) throws InterruptedException {
        Thread thread = start(body);
        await(thread, state);
        thread.interrupt();
        thread.join();
        System.out.println(what + ": " + state + ", then " + thread.getState());
    }

    static void waitOnLock(long millis) throws InterruptedException {
        synchronized (LOCK) {
            while (true) LOCK.wait(millis);
        }
    }

    static void contend() {
        synchronized (LOCK) {
            System.out.println("got the lock");
        }
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        observe("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(600_000));
        observe("wait", Thread.State.WAITING, () -> waitOnLock(0));
        observe("timed wait", Thread.State.TIMED_WAITING, () -> waitOnLock(600_000));
        observe("join", Thread.State.WAITING, main::join);
        observe("park", Thread.State.WAITING, () -> {
            while (!Thread.interrupted()) LockSupport.park();
        });
        observe("timed park", Thread.State.TIMED_WAITING, () -> {
            while (!Thread.interrupted()) LockSupport.parkNanos(600_000_000_000L);
        });

        Thread contender;
        synchronized (LOCK) {
            contender = start(ThreadStates::contend);
            // No call but getState() in this loop, so only preemption lets the contender run.
            while (contender.getState() != Thread.State.BLOCKED) continue;
            System.out.println("contender: BLOCKED");
        }
        contender.join();

        Thread notified = start(() -> waitOnLock(0));
        await(notified, Thread.State.WAITING);
        synchronized (LOCK) {
            LOCK.notify();
            await(notified, Thread.State.BLOCKED);
            System.out.println("notified but without the lock: BLOCKED");
        }
        notified.interrupt();
        notified.join();

        Thread spinner = start(() -> {
            while (!stop) continue;
        });
        Thread.sleep(20);
        System.out.println("spinner: " + spinner.getState());
        stop = true;
    }
}
