// min-jdk: 8
// Each timed wait ends by timeout, signal or interrupt, whichever comes first.

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

public class TimedWaitsInterrupts extends Scaffold {
    static final Object monitor = new Object();
    static final Semaphore permits = new Semaphore(0);
    static final StringBuilder outcomes = new StringBuilder();
    static volatile boolean finished;

    static void waitRepeatedly() {
        for (int i = 0; i < 90; i++) {
            try {
                if (i % 3 == 0) {
                    Thread.sleep(1);
                    outcomes.append('s');
                } else if (i % 3 == 1) {
                    synchronized (monitor) {
                        monitor.wait(1);
                    }
                    outcomes.append('w');
                } else {
                    outcomes.append(permits.tryAcquire(1, TimeUnit.MILLISECONDS) ? 'a' : 't');
                }
            } catch (InterruptedException e) {
                outcomes.append('I');
            }
        }
        finished = true;
    }

    public static void main(String[] args) throws Exception {
        Thread waiter = spawn(TimedWaitsInterrupts::waitRepeatedly);
        for (int round = 0; !finished; round++) {
            LockSupport.parkNanos(200_000 + Math.floorMod(System.nanoTime(), 2_000_000L));
            if (round % 3 == 0) waiter.interrupt();
            if (round % 5 == 0) permits.release();
            synchronized (monitor) {
                if (round % 2 == 0) monitor.notify();
            }
        }
        waiter.join();
        result(outcomes);
    }
}
