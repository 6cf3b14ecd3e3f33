import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Calls its methods in each indirect way, the same number of times in every run. */
public class IndirectCalls {
    static final CountDownLatch FINALIZED = new CountDownLatch(1);

    static class Item implements Comparable<Item> {
        final int weight;

        Item() {
            this(twice(1));
        }

        Item(int weight) {
            this.weight = weight;
        }

        int weight() {
            return weight;
        }

        @Override
        public int compareTo(Item other) {
            return Integer.compare(weight(), other.weight());
        }

        @Override
        public int hashCode() {
            return weight % 3;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Item && compareTo((Item) other) == 0;
        }

        @Override
        public String toString() {
            return "item " + failIfOdd(weight);
        }
    }

    static class Base {
        static int seed = twice(2);
    }

    static class ByCall extends Base {
        static int grown = twice(seed);

        static int get() {
            return grown;
        }
    }

    static class ByField {
        static int value = twice(3);
    }

    static class ByName {
        static int value = twice(4);
    }

    static class Empty {
        static {
            // This leaves an initialiser that only returns.
            if (false) twice(0);
        }
    }

    static class Broken {
        static int value = failIfOdd(1);
    }

    static class Mortal {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            twice(5);
            FINALIZED.countDown();
        }
    }

    /** The JVM calls this back to resolve the classes that {@link Guest} names. */
    static class Loader extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.endsWith("Guest")) return super.loadClass(name, resolve);
            try (java.io.InputStream in = getResourceAsStream(name + ".class")) {
                byte[] bytes = new byte[1 << 12];
                return defineClass(name, bytes, 0, in.read(bytes));
            } catch (java.io.IOException unreadable) {
                throw new ClassNotFoundException(name, unreadable);
            }
        }
    }

    public static class Guest implements Runnable {
        @Override
        public void run() {
            new ArrayList<Object>().clear();
        }
    }

    static int twice(int number) {
        return 2 * number;
    }

    static int failIfOdd(int number) {
        if (number % 2 != 0) throw new IllegalArgumentException();
        return twice(number);
    }

    static void reflection() throws Exception {
        Method method = IndirectCalls.class.getDeclaredMethod("failIfOdd", int.class);
        // Often enough for the JDK to generate an accessor.
        for (int i = 0; i < 200; i++) {
            try {
                method.invoke(null, i);
            } catch (InvocationTargetException odd) {
                twice(i);
            }
            Item.class.getDeclaredConstructor().newInstance();
        }
        Class<?>[] interfaces = {Runnable.class};
        ((Runnable) Proxy.newProxyInstance(Item.class.getClassLoader(), interfaces, (p, m, a) -> twice(6))).run();
        ((Runnable) new Loader().loadClass("IndirectCalls$Guest").getConstructor().newInstance()).run();
    }

    static void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle twice = lookup.findStatic(IndirectCalls.class, "twice", MethodType.methodType(int.class, int.class));
        MethodHandle weight = lookup.findVirtual(Item.class, "weight", MethodType.methodType(int.class));
        MethodHandle both = MethodHandles.filterReturnValue(weight, twice);
        for (int i = 0; i < 200; i++) {
            int doubled = (int) twice.invokeExact(i);
            both.invoke(new Item(doubled));
            twice.invokeWithArguments(i);
        }
    }

    static void lambdas() {
        IntUnaryOperator[] operators = {IndirectCalls::twice, number -> twice(number) + 1, Math::abs};
        Supplier<Item> make = Item::new;
        // Often enough for the JIT to compile the probes.
        for (int i = 0; i < 30_000; i++) operators[i % 3].applyAsInt(make.get().weight());
        Arrays.stream(new int[] {1, 2, 3}).map(operators[0].andThen(operators[1])).filter(n -> n > 5).sum();
    }

    static void callbacks() {
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < 100; i++) items.add(new Item(i * 37 % 101));
        Collections.sort(items);
        items.sort(Comparator.comparing(Item::hashCode).thenComparing((a, b) -> b.compareTo(a)));
        Map<Item, Item> map = new HashMap<>();
        items.subList(0, 12).forEach(item -> map.computeIfAbsent(item, key -> new Item()));
    }

    static void exceptions() {
        for (int i = 0; i < 10; i++) {
            Item item = new Item(i);
            try {
                Collections.singleton(item).forEach(String::valueOf);
            } catch (IllegalArgumentException odd) {
                String.valueOf(new Item(0));
            }
            // The JDK catches this one, and then calls back.
            new FutureTask<String>(item::toString) {
                @Override
                protected void done() {
                    twice(7);
                }
            }.run();
        }
    }

    static void initialisers() throws Exception {
        twice(ByCall.get() + ByField.value);
        Class.forName("IndirectCalls$ByName");
        new Empty();
        try {
            twice(Broken.value);
        } catch (ExceptionInInitializerError expected) {
            twice(8);
        }
    }

    static void threads() throws Exception {
        Runnable work = () -> {
            for (int i = 0; i < 5_000; i++) twice(i);
        };
        Thread subclass = new Thread() {
            @Override
            public void run() {
                work.run();
                failIfOdd(1);
            }
        };
        subclass.setUncaughtExceptionHandler((thread, failure) -> twice(9));
        Thread[] threads = {new Thread(work), new Thread(work), subclass};
        for (Thread thread : threads) thread.start();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (int i = 0; i < 4; i++) pool.submit(work);
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.HOURS);
        for (Thread thread : threads) thread.join();
        Runtime.getRuntime().addShutdownHook(new Thread(work));
    }

    static void finalizer() throws InterruptedException {
        new Mortal();
        while (!FINALIZED.await(10, TimeUnit.MILLISECONDS)) System.gc();
    }

    public static void main(String[] args) throws Throwable {
        reflection();
        handles();
        lambdas();
        callbacks();
        exceptions();
        initialisers();
        threads();
        finalizer();
    }
}
