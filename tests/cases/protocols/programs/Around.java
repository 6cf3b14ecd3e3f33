// expect: violation at line 21
import java.util.function.Function;
@interface Protocol { String value(); }

@Protocol("{open; rec X. {write; X close; end}}")
class Log {
    void open() { }
    void write(int v) { }
    void close() { }
}

public class Around {
    static <T> T with(Function<Log, T> body) {
        Log log = new Log();
        log.open();
        try { return body.apply(log); } finally { log.close(); }
    }
    public static void main(String[] args) {
        int n = with(log -> { log.write(1); return 1; });
        with(log -> {
            log.open();
            return n;
        });
    }
}
