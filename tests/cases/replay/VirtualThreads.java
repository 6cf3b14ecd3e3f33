// min-jdk: 21
// Virtual threads race, yield, sleep and contend for a monitor.

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class VirtualThreads extends Scaffold {
    static final StringBuilder order = new StringBuilder();
    static long shared;

    static Void work(int id) throws InterruptedException {
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 5_000; i++) shared = shared * 31 + id;
            synchronized (order) {
                order.append(Thread.currentThread().threadId()).append(' ');
            }
            if (id % 2 == 0) Thread.yield();
            else Thread.sleep(1);
        }
        return null;
    }

    public static void main(String[] args) {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 12; i++) {
                int id = i;
                threads.submit(() -> work(id));
            }
        }
        result(order.toString() + shared);
    }
}
