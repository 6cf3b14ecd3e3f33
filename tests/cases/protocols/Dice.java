// Runs the generated programs, and watches their items with a state machine that owes nothing to Wiretap.
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import wiretap.annotations.Protocol;

public class Dice {
    private static final int RUNS = 24;
    private static final Random RANDOM = new Random(1);

    static boolean flip() {
        return RANDOM.nextBoolean();
    }

    public static void main(String[] programs) throws Exception {
        for (String program : programs) {
            for (int run = 0; run < RUNS; run++) {
                Watch.ITEMS.clear();
                try {
                    Class.forName(program).getMethod("run", int.class).invoke(null, run % 4);
                } catch (InvocationTargetException e) {
                    continue;
                }
                for (Watch item : Watch.ITEMS) {
                    if (!item.allowed.isEmpty()) Watch.SEEN.add(item.birth + " unfinished");
                }
            }
        }
        Watch.SEEN.forEach(System.out::println);
    }
}

/** The static check is told to ignore this class. */
class Watch {
    static final List<Watch> ITEMS = new ArrayList<>();
    static final Set<String> SEEN = new TreeSet<>();

    final String birth = caller();
    String allowed = "open";
    boolean isBroken;

    Watch() {
        ITEMS.add(this);
    }

    void step(String method, String next) {
        if (!isBroken && !allowed.contains(method)) {
            SEEN.add(caller() + " illegal-call");
            isBroken = true;
        }
        allowed = isBroken ? "" : next;
    }

    private static String caller() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().matches("P\\d+")) return frame.getFileName() + " " + frame.getLineNumber();
        }
        throw new AssertionError();
    }
}

enum Kind { PLAIN, LAST }

@Protocol("{open; rec X. {write; X more; [{take; X write; X}, X] kind; <PLAIN: X LAST: {close; end}> close; end}}")
class Item {
    private static final String OPEN = "write more kind close";
    private final Watch watch = new Watch();

    void open() { watch.step("open", OPEN); }
    void write() { watch.step("write", OPEN); }
    void take() { watch.step("take", OPEN); }
    void close() { watch.step("close", ""); }

    boolean more() {
        boolean more = Dice.flip();
        watch.step("more", more ? "take write" : OPEN);
        return more;
    }

    Kind kind() {
        Kind kind = Dice.flip() ? Kind.PLAIN : Kind.LAST;
        watch.step("kind", kind == Kind.LAST ? "close" : OPEN);
        return kind;
    }
}

/** Only the history can say how this was used. */
@Protocol("rec X. try {work; X end} except {undo; X end}")
class Job {
    void work() { }
    void undo() { }
}

class Box {
    Item item;
    Box next;
    boolean flag;
    Runnable task = () -> { };

    Box() { }
    Box(Box next) { this.next = next; item = next.item; }
    Box next() { return next == null ? this : next; }
}

class Oops extends RuntimeException {
    private static final long serialVersionUID = 1;
}
