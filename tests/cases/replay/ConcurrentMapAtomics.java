// min-jdk: 8
// Threads compete for keys of a growing ConcurrentHashMap and for atomic tickets.

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

public class ConcurrentMapAtomics extends Scaffold {
    static final ConcurrentHashMap<Integer, Integer> owners = new ConcurrentHashMap<>();
    static final AtomicInteger tickets = new AtomicInteger();
    static final AtomicLong digest = new AtomicLong();
    static final LongAdder lost = new LongAdder();

    static void claim(int id) {
        for (int i = 0; i < 8000; i++) {
            if (owners.putIfAbsent(tickets.getAndIncrement() / 2, id) != null) lost.increment();
            digest.updateAndGet(d -> d * 31 + id);
        }
    }

    public static void main(String[] args) throws Exception {
        together(() -> claim(1), () -> claim(2), () -> claim(3));
        result(owners.size() + " " + lost.sum() + " " + owners.toString().hashCode() + " " + digest.get());
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
