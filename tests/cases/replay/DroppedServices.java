// min-jdk: 8
// java-options: -Xmn2m
// The JDK ends the threads of an executor or a timer, and forgets a logger, when the collector finds them unused.

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;

public class DroppedServices extends Scaffold {
    static byte[] garbage;

    static Thread ofTimer() {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        new Timer().schedule(new TimerTask() {
            @Override
            public void run() {
                thread.complete(Thread.currentThread());
            }
        }, 0);
        return thread.join();
    }

    static Thread ofExecutor() throws Exception {
        return Executors.newSingleThreadExecutor().submit(Thread::currentThread).get();
    }

    public static void main(String[] args) throws Exception {
        for (Thread thread : new Thread[] {ofTimer(), ofExecutor()}) {
            int collections = 0;
            for (; thread.isAlive(); collections++) {
                System.gc();
                thread.join(5);
            }
            result(thread.getName() + " ended after " + collections);
        }

        long digest = System.nanoTime();
        for (int round = 0, forgotten = 0; forgotten < 10; round++) {
            garbage = new byte[4096];
            if (Logger.getLogger("dropped").getLevel() == null) {
                Logger.getLogger("dropped").setLevel(Level.FINE);
                digest = digest * 31 + round;
                forgotten++;
            }
        }
        result(digest);
    }
}
