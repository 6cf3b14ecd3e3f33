// The classes that the scenes and programs use. A scene is a public static method that takes the program's arguments.
//
// A comment at the end of a line says what is reported there: `illegal-call` or `unfinished` by both checks,
// and with `static` before it only without running. `unchecked` is what the static check cannot follow.
// Commas separate several.
import java.lang.reflect.Method;
import wiretap.annotations.Protocol;
import wiretap.annotations.Unrestricted;

public class Subjects {
    /** Runs every scene of the named classes. */
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            for (Method scene : Class.forName(name).getMethods()) {
                if (scene.getDeclaringClass() != Object.class) scene.invoke(null, (Object) new String[0]);
            }
        }
    }
}

@Protocol("{open; rec X. {write; X close; end}}")
class Log {
    static Log opened() {
        Log log = new Log();
        log.open();
        return log;
    }

    void open() { flush(); }
    void write(int value) { }
    void write(String text) { write(text.length()); }
    void close() { Runnable last = () -> flush(); last.run(); }
    void flush() { }
    @Unrestricted int size() { return 0; }
}

@Protocol("rec X. {more; [{take; X}, end]}")
class Cursor {
    private int left;

    Cursor(int count) { left = count; }
    boolean more() { return left > 0; }
    int take() { return left--; }
}

enum Reply {
    GRANTED(true), DENIED(false), LATER(false) { @Override public String toString() { return "later"; } };

    final boolean isGood;

    Reply(boolean isGood) { this.isGood = isGood; }
}

@Protocol("rec X. {login; <GRANTED: {fetch; {leave; end}} DENIED: {leave; end} LATER: X>}")
class Portal {
    Reply login(int pin) { return Reply.values()[pin % 3]; }
    void fetch() { }
    void leave() { }
}

@Protocol("(try {stage; {publish; end}} except {discard; end}); {archive; end}")
class Upload {
    void stage() { }
    void publish() { }
    void discard() { }
    void archive() { }
}

@Protocol("{start; {stop; end}}")
interface Engine {
    void start();
    void stop();
}

@Protocol("rec X. {use; X close; end}")
class Resource implements AutoCloseable {
    void use() { }
    @Override public void close() { }
}
