// min-jdk: 8
// Which pool thread runs each task, and the order in which futures complete.

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

public class ExecutorFutures extends Scaffold {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        CompletionService<String> done = new ExecutorCompletionService<>(pool);
        for (int i = 0; i < 60; i++) {
            int id = i;
            done.submit(() -> {
                int[] work = new int[2000 + id % 7 * 1000];
                for (int k = 1; k < work.length; k++) work[k] = work[k - 1] + k;
                String name = Thread.currentThread().getName();
                return id + "@" + name.charAt(name.length() - 1);
            });
        }
        List<String> order = new ArrayList<>();
        for (int i = 0; i < 60; i++) order.add(done.take().get());
        pool.shutdown();
        result(pool.awaitTermination(60, TimeUnit.SECONDS) + " " + order);
    }
}
