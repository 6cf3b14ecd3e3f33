import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Bursts of threads, each with a loader and objects of its own. Prints the resident kilobytes after each burst. */
public class Churn {
    static final int THREADS = 20;

    static Object survivor;

    public static void main(String[] args) throws Exception {
        int bursts = Integer.parseInt(args[0]);
        long period = Long.parseLong(args[1]), start = System.currentTimeMillis();
        Object first = plugin().get();
        for (int burst = 1; burst <= bursts; burst++) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                Supplier<?> plugin = plugin();
                plugin.get();
                threads.add(new Thread(plugin::get));
            }
            threads.forEach(Thread::start);
            for (Thread thread : threads) thread.join();
            if (burst % 4 == 0) System.gc();
            System.out.println(residentKilobytes());
            Thread.sleep(Math.max(0, start + burst * period - System.currentTimeMillis()));
        }
        // The class that made this is long gone.
        survivor = first;
    }

    static Supplier<?> plugin() throws Exception {
        URL[] home = {Churn.class.getProtectionDomain().getCodeSource().getLocation()};
        return (Supplier<?>) new URLClassLoader(home, null).loadClass("Churn$Plugin").getConstructor().newInstance();
    }

    static String residentKilobytes() throws IOException {
        List<String> status = Files.readAllLines(Paths.get("/proc/self/status"));
        return status.stream().filter(line -> line.startsWith("RssAnon:")).findFirst().get().replaceAll("\\D", "");
    }

    public static class Plugin implements Supplier<Object> {
        private final Map<Integer, Node> nodes = new TreeMap<>();

        @Override
        public synchronized Object get() {
            IntUnaryOperator spread = key -> key * 31 % 17;
            Node latest = null;
            for (int key = 0; key < 50; key++) {
                latest = new Node(latest);
                nodes.put(spread.applyAsInt(key), latest);
            }
            Class<?>[] types = {Runnable.class};
            ((Runnable) Proxy.newProxyInstance(getClass().getClassLoader(), types, (it, method, with) -> null)).run();
            try {
                latest.refuse();
            } catch (IllegalStateException expected) {
                nodes.clear();
            }
            return new int[1];
        }
    }

    static class Node {
        final Node next;

        Node(Node next) {
            this.next = next;
        }

        void refuse() {
            throw new IllegalStateException();
        }
    }
}
