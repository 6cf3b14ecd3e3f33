import java.util.function.BooleanSupplier;
import wiretap.annotations.Protocol;

public class Choices {
    public static void storedAndNegated(String[] args) {
        Cursor cursor = new Cursor(3);
        boolean done = !cursor.more();
        while (!done) {
            cursor.take();
            done = !cursor.more();
        }
    }

    public static void wrongBranch(String[] args) {
        Cursor cursor = new Cursor(0);
        while (cursor.more()) cursor.take();
        cursor.take(); // illegal-call
    }

    public static void untested(String[] args) {
        Cursor cursor = new Cursor(1);
        cursor.more();
        cursor.take(); // static illegal-call
        while (cursor.more()) cursor.take();
    }

    private static boolean isEmpty(Cursor cursor) { return !cursor.more(); }

    public static void throughAHelperAndABox(String[] args) {
        Cursor cursor = new Cursor(args.length + 2);
        for (Boolean empty = isEmpty(cursor); !empty; empty = isEmpty(cursor)) cursor.take();
    }

    public static void throughAReference(String[] args) {
        Cursor cursor = new Cursor(1);
        BooleanSupplier more = cursor::more;
        while (more.getAsBoolean()) cursor.take();
        cursor.take(); // illegal-call
    }

    public static void leftEarly(String[] args) {
        Cursor cursor = new Cursor(5); // unfinished
        while (cursor.more()) {
            if (cursor.take() < 4) break;
        }
    }

    public static void switched(String[] args) {
        Portal portal = new Portal();
        for (int pin = 2; ; pin++) {
            switch (portal.login(pin)) {
                case LATER: continue;
                case GRANTED: portal.fetch();
                default: portal.leave();
            }
            return;
        }
    }

    public static void compared(String[] args) {
        Portal portal = new Portal();
        Reply reply;
        do reply = portal.login(args.length); while (reply.equals(Reply.LATER));
        if (reply.isGood) portal.fetch();
        portal.leave();
    }

    public static void byName(String[] args) {
        Portal portal = new Portal();
        switch (portal.login(2).name()) {
            case "GRANTED": portal.fetch(); break;
            case "DENIED": break;
            default:
        }
        portal.leave(); // illegal-call
    }

    @Protocol("{ask; <GRANTED: end DENIED: end>}")
    static class Oracle {
        Reply ask() { return Reply.LATER; }
    }

    public static void resultWithNoChoice(String[] args) {
        new Oracle().ask(); // illegal-call
    }

    public static void correlated(String[] args) {
        Log log = null;
        if (args.length == 2) log = Log.opened();
        System.out.print("");
        if (args.length == 2) log.close();
    }

    public static void openedInTheFirstRound(String[] args) {
        Log log = new Log(), other = new Log();
        for (int i = 0; i < args.length + 1; i++) {
            if (i == 0) log.open();
            log.write(i);
        }
        for (long i = 0; i < 3; i++) {
            if (i == 0) other.open();
            if (i == 2) other.close();
        }
        log.close();
    }

    public static void manyIndependentPaths(String[] args) {
        Log log = Log.opened();
        int sum = 0;
        for (String arg : args) {
            if (arg.isEmpty()) sum += 1;
            if (arg.length() > 3) sum += 2;
            if (arg.hashCode() > 5) sum += 4;
            if (arg.equals("x")) log.write(sum);
        }
        log.close();
    }
}
