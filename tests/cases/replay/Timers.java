// min-jdk: 8
// Periodic tasks race with a sleeping main thread. Library code reads the clocks and decides whose turn it is.

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

public class Timers extends Scaffold {
    static final StringBuffer ticks = new StringBuffer();
    static volatile long lastDue;

    public static void main(String[] args) throws Exception {
        Timer timer = new Timer();
        timer.scheduleAtFixedRate(new TimerTask() {
            @Override
            public void run() {
                ticks.append('t');
                lastDue = scheduledExecutionTime();
            }
        }, 0, 3);
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
        pool.scheduleAtFixedRate(() -> ticks.append('r'), 0, 2, TimeUnit.MILLISECONDS);
        pool.scheduleWithFixedDelay(() -> ticks.append('d'), 1, 1500, TimeUnit.MICROSECONDS);
        for (int i = 0; i < 12; i++) {
            Thread.sleep(4);
            ticks.append('|');
        }
        timer.cancel();
        result(pool.shutdownNow().size() + " " + pool.awaitTermination(1, TimeUnit.MILLISECONDS));
        result(ticks + " " + lastDue);
    }
}
