// min-jdk: 8
// exit: 7
// System.exit while daemon threads are running, sleeping, waiting and blocked.

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

public class DaemonsAtExit extends Scaffold {
    static final Object held = new Object();
    static volatile int progress;

    static void daemon(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                e.printStackTrace();
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        synchronized (held) {
            daemon(() -> Thread.sleep(Long.MAX_VALUE));
            daemon(() -> new CountDownLatch(1).await());
            daemon(() -> {
                synchronized (held) {
                    progress = -1;
                }
            });
            daemon(() -> {
                while (true) {
                    if (++progress % 200 == 0) Thread.sleep(1);
                }
            });
            List<Integer> samples = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                Thread.sleep(2);
                samples.add(progress);
            }
            result(samples + " " + System.nanoTime());
            System.exit(7);
        }
    }
}
