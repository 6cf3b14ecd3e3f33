import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;

/** A little of all that the agent deals with. If a folder is named, its disk is filled up on the way. */
public class Mixed {
    private static int total;

    public static class Plugin implements IntSupplier {
        private static int calls;

        @Override
        public int getAsInt() {
            return ++calls;
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("locks " + locks());
        if (args.length > 0) fill(Paths.get(args[0]));
        System.out.println("waits " + waits());
        System.out.println("headers " + headers());
        System.out.println("exceptions " + exceptions());
        System.out.println("loaders " + loaders());
        System.out.println("files " + files());
    }

    static int locks() throws InterruptedException {
        ReentrantLock lock = new ReentrantLock();
        int[] guarded = {0};
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            threads.add(new Thread(() -> {
                for (int round = 0; round < 5000; round++) {
                    add(round);
                    lock.lock();
                    guarded[0]++;
                    lock.unlock();
                }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        return total + guarded[0];
    }

    static synchronized void add(int amount) {
        total += amount;
    }

    static int waits() throws InterruptedException {
        Queue<Integer> queue = new ArrayDeque<>();
        Thread producer = new Thread(() -> {
            for (int item = 1; item <= 50; item++) {
                synchronized (queue) {
                    queue.add(item);
                    queue.notifyAll();
                }
            }
        });
        int sum = 0;
        synchronized (queue) {
            producer.start();
            for (int taken = 0; taken < 50; taken++) {
                while (queue.isEmpty()) queue.wait();
                sum += queue.remove();
            }
        }
        producer.join();
        return sum;
    }

    /** Counts the objects that keep their hashes while they are locked, waited on and moved. */
    static int headers() throws InterruptedException {
        Map<Object, Integer> hashes = new IdentityHashMap<>();
        List<Object> kept = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            Object object = i % 2 == 0 ? new int[i] : Collections.singleton(i);
            if (i % 3 == 0) hashes.put(object, System.identityHashCode(object));
            synchronized (object) {
                if (i % 8 < 2) object.wait(1);
                hashes.putIfAbsent(object, System.identityHashCode(object));
            }
            kept.add(object);
            byte[][] garbage = new byte[100][];
            for (int piece = 0; piece < garbage.length; piece++) garbage[piece] = new byte[8000];
        }
        System.gc();
        return (int) kept.stream().filter(object -> hashes.get(object) == System.identityHashCode(object)).count();
    }

    static String exceptions() {
        try {
            descend(100);
        } catch (IllegalStateException thrown) {
            try {
                descend(-1);
            } catch (StackOverflowError overflow) {
                return thrown.getStackTrace().length + " " + thrown.getStackTrace()[0];
            }
        }
        return "none";
    }

    static void descend(int levels) {
        if (levels == 0) throw new IllegalStateException();
        descend(levels - 1);
    }

    static int loaders() throws Exception {
        URL[] home = {Mixed.class.getProtectionDomain().getCodeSource().getLocation()};
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            try (URLClassLoader loader = new URLClassLoader(home, null) {}) {
                sum += ((IntSupplier) loader.loadClass("Mixed$Plugin").getConstructor().newInstance()).getAsInt();
            }
        }
        return sum;
    }

    static List<String> files() throws IOException {
        Path file = Files.write(Paths.get("note.txt"), "one\ntwo\n".getBytes(StandardCharsets.UTF_8));
        List<String> lines = Files.readAllLines(file);
        Files.delete(file);
        return lines;
    }

    static void fill(Path folder) {
        try (OutputStream out = Files.newOutputStream(folder.resolve("filler"))) {
            while (true) out.write(new byte[1 << 20]);
        } catch (IOException full) {
            // Noise, which no history can make smaller.
            java.util.Random random = new java.util.Random(1);
            for (int i = 0; i < 100_000; i++) total += System.nanoTime() + random.nextInt();
        }
    }
}
