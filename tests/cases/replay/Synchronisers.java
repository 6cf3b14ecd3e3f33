// min-jdk: 8
// The rarer synchronisers, which spin, park and pick slots by thread id in library code that has no probes.

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Exchanger;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.StampedLock;

public class Synchronisers extends Scaffold {
    static final Phaser phaser = new Phaser(3);
    static final Exchanger<Integer> exchanger = new Exchanger<>();
    static final StampedLock lock = new StampedLock();
    static final LongAdder failedReads = new LongAdder();
    static long shared;

    static void play(int id) throws InterruptedException {
        StringBuilder partners = new StringBuilder();
        for (int round = 0; round < 5; round++) {
            phaser.arriveAndAwaitAdvance();
            for (int i = 0; i < 2_000; i++) {
                long stamp = lock.tryOptimisticRead();
                long seen = shared;
                if (!lock.validate(stamp)) failedReads.increment();
                stamp = lock.writeLock();
                shared = seen * 31 + id;
                lock.unlockWrite(stamp);
            }
            try {
                partners.append(exchanger.exchange(id, 5, TimeUnit.MILLISECONDS));
            } catch (TimeoutException e) {
                partners.append('-');
            }
        }
        result(id + " met " + partners);
    }

    static CompletableFuture<String> stage(String name) {
        return CompletableFuture.supplyAsync(() -> name + shared++)
                .thenApply(text -> text + " on " + Thread.currentThread().getName());
    }

    public static void main(String[] args) throws Exception {
        together(() -> play(0), () -> play(1), () -> play(2));
        result(shared + " " + failedReads);
        result(CompletableFuture.anyOf(stage("a"), stage("b"), stage("c")).get());
        result(stage("d").thenCombineAsync(stage("e"), String::concat).get());
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
