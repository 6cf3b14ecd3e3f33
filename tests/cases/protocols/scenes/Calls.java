import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import wiretap.annotations.Protocol;

public class Calls {
    private static void countDown(Log log, int n) {
        if (n == 0) {
            log.close();
        } else {
            log.write(n);
            countDown(log, n - 1);
        }
    }

    public static void recursive(String[] args) {
        countDown(Log.opened(), args.length + 1000);
    }

    private static void unwind(Log log, int n) {
        if (n == 0) {
            log.close();
            return;
        }
        unwind(log, n - 1);
        log.write(n); // illegal-call
    }

    public static void afterTheRecursion(String[] args) {
        unwind(Log.opened(), args.length + 100);
    }

    private static int even(Cursor cursor) { return cursor.more() ? odd(cursor) + 1 : 0; }
    private static int odd(Cursor cursor) { return cursor.take() + even(cursor); }

    public static void mutual(String[] args) {
        even(new Cursor(4));
    }

    private static int tree(int depth) {
        Log log = Log.opened();
        int size = depth <= 0 ? 1 : tree(depth - 1) + tree(depth - 2);
        log.close();
        return size;
    }

    public static void oneForEachLevel(String[] args) {
        tree(args.length + 3);
    }

    static class Diesel implements Engine {
        @Override public void start() { }
        @Override public void stop() { }
    }

    static class Turbo extends Diesel {
        Turbo() { warm(); }
        private void warm() { }
        @Override public void start() { super.start(); }
    }

    public static void inherited(String[] args) {
        Engine engine = args.length > 0 ? new Diesel() : new Turbo();
        engine.start();
        engine.start(); // illegal-call
    }

    interface Finisher {
        void finish(Log log);

        default void finishTwice(Log log) { finish(log); finish(log); }
    }

    static class Careful implements Finisher {
        @Override public void finish(Log log) { log.close(); }
    }

    static class Careless implements Finisher {
        @Override public void finish(Log log) { log.open(); }
    }

    public static void dispatched(String[] args) {
        Log log = new Log();
        for (Finisher finisher : new Finisher[] {new Careless(), new Careful()}) finisher.finish(log);
    }

    public static void defaultMethod(String[] args) {
        Finisher finisher = log -> log.close(); // illegal-call
        finisher.finishTwice(Log.opened());
    }

    public static void unnamedAndUnrestricted(String[] args) {
        Log log = new Log();
        System.out.print(log.size() + log.getClass().getName().substring(3) + log);
        log.open();
        log.flush(); // illegal-call
    }

    public static void references(String[] args) {
        Supplier<Log> make = Log::new;
        Consumer<Log> open = Log::open;
        Log log = make.get();
        open.andThen(it -> it.write("x")).accept(log);
        Runnable close = log::close;
        close.run();
        close.run(); // illegal-call
    }

    public static void madeByAReference(String[] args) {
        Supplier<Log> make = Log::new;
        make.get().open(); // unfinished
    }

    public static void curried(String[] args) {
        Function<Log, Runnable> closer = log -> () -> log.close();
        Log log = Log.opened();
        Runnable never = () -> log.open();
        IntStream.range(0, 3).forEach(i -> log.write(i));
        closer.apply(log).run();
    }

    public static void anonymous(String[] args) {
        Log log = new Log();
        new Runnable() {
            @Override public void run() {
                log.write(1); // illegal-call
            }
        }.run();
    }

    @Protocol("{begin; {get; end}}")
    static class Once implements Supplier<String> {
        void begin() { }
        @Override public String get() { return ""; }
        @Override public String toString() { return ""; }
    }

    public static void bridged(String[] args) {
        Once once = new Once();
        Supplier<String> supplier = once;
        once.begin();
        supplier.get();
        supplier.get(); // illegal-call
    }

    public static void printed(String[] args) {
        System.out.print(new Once()); // illegal-call
    }

    public static void inAnotherThread(String[] args) throws Exception {
        Log log = Log.opened();
        Thread closer = new Thread(log::close);
        closer.start();
        closer.join();
        log.write(1); // illegal-call
    }

    public static void inAPool(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Log log = Log.opened();
        pool.submit(() -> log.close()).get();
        pool.shutdown();
    }

    public static void racing(String[] args) throws Exception {
        Log log = Log.opened();
        Thread closer = new Thread(() -> log.close()); // unchecked
        closer.start(); // unchecked
        Thread.yield();
        closer.join();
    }

    public static void detached(String[] args) {
        IntStream.range(0, 2).map(i -> {
            Log log = new Log();
            log.close(); // illegal-call
            return i;
        }).sum();
    }
}
