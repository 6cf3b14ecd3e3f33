import java.util.function.Function;

public class Around {
    static <T> T with(Function<Log, T> body) {
        Log log = new Log();
        log.open();
        try { return body.apply(log); } finally { log.close(); }
    }
    public static void main(String[] args) {
        int n = with(log -> { log.write(1); return 1; });
        with(log -> {
            log.open(); // illegal-call
            return n;
        });
    }
}
