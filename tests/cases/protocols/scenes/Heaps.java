import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

public class Heaps {
    private static final Log SHARED = Log.opened();
    private static Log lazy;

    private static Log lazy() {
        if (lazy == null) lazy = Log.opened();
        return lazy;
    }

    // Every scene here initialises the class, and so must close this.
    static { SHARED.close(); }

    public static void staticField(String[] args) {
        SHARED.write(1); // illegal-call
    }

    public static void lazyStatic(String[] args) {
        for (String arg : args) lazy().write(arg);
        lazy().close();
    }

    public static void overwritten(String[] args) {
        Log log = new Log(); // unfinished
        log.open();
        log = Log.opened();
        log.close();
    }

    public static void swapped(String[] args) {
        Log a = Log.opened(), b = Log.opened();
        for (int i = 0; i < args.length; i++) {
            Log t = a; a = b; b = t;
        }
        a.close();
        b.write(1);
        b.close();
    }

    private static void closeBoth(Log a, Log b) {
        a.close();
        b.close(); // illegal-call
    }

    public static void aliasedParameters(String[] args) {
        closeBoth(Log.opened(), Log.opened());
        Log log = Log.opened();
        closeBoth(log, log);
    }

    public static void filledInALoop(String[] args) {
        Log[] logs = new Log[40];
        for (int i = 0; i < logs.length; i++) logs[i] = new Log();
        for (Log log : logs) log.open();
        logs[args.length % 4].write(1);
        for (int i = logs.length - 1; i >= 0; i--) logs[i].close();
    }

    public static void lastSlotForgotten(String[] args) {
        Log[][] grid = new Log[2][3];
        for (Log[] row : grid) {
            for (int i = 0; i < 3; i++) (row[i] = new Log()).open(); // unfinished
        }
        for (int i = 0; i < 5; i++) grid[i / 3][i % 3].close();
    }

    private static void closeAll(Log... logs) {
        for (Log log : logs.clone()) log.close();
    }

    public static void copied(String[] args) {
        Log[] from = {Log.opened(), Log.opened()}, to = new Log[2];
        System.arraycopy(from, 0, to, 0, 2);
        closeAll(to);
        from[1].write(1); // illegal-call
    }

    public static void unknownLength(String[] args) {
        Log[] logs = new Log[args.length];
        for (int i = 0; i < logs.length; i++) logs[i] = Log.opened();
        for (Log log : logs) log.close();
    }

    public static void usedThroughAnUnknownSlot(String[] args) {
        Log[] logs = new Log[100];
        int slot = Integer.parseInt("7");
        logs[slot] = new Log();
        logs[slot].open();
        logs[slot].close();
    }

    public static void inACell(String[] args) {
        AtomicReference<Log> cell = new AtomicReference<>();
        cell.set(Log.opened());
        cell.get().close();
    }

    private static final class Node {
        final Log log = Log.opened();
        final Node next;

        Node(Node next) { this.next = next; }
    }

    public static void linked(String[] args) {
        Node head = new Node(new Node(new Node(null)));
        for (Node node = head; node != null; node = node.next) node.log.close();
        head.next.log.write(1); // illegal-call
    }

    public static void handedOnInALoop(String[] args) {
        Log previous = Log.opened();
        for (int i = 0; i < 100_000; i++) {
            Log next = Log.opened();
            previous.close();
            previous = next;
        }
        previous.close();
    }

    public static void wrapped(String[] args) {
        Optional<Log> log = Optional.of(Objects.requireNonNull(Log.opened()));
        log.ifPresent(Log::close);
        log.get().write(1); // illegal-call
    }

    private static final class Guard {
        private final Log log = Log.opened();
        private boolean isClosed;

        void close() {
            if (!isClosed) log.close();
            isClosed = true;
        }
    }

    public static void guardedByAFlag(String[] args) {
        Guard guard = new Guard();
        for (String arg : args) guard.close();
        guard.close();
    }
}
