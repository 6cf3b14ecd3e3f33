// Handlers, finally and a program's own exceptions.
import org.sosy_lab.sv_benchmarks.Verifier;

class Refusal extends Exception {
    final int code;
    Refusal(int code) {
        super("refused");
        this.code = code;
    }
}
class Main {
    static int log;
    static void check(int x) throws Refusal {
        if (x < 0) throw new Refusal(100);
    }
    public static void main(String[] args) {
        int x = Verifier.nondetInt();
        try {
            try {
                check(x);
                log += 1;
            } finally {
                log += 10;
            }
        } catch (Refusal e) {
            log += e.code;
        }
        assert log == (x < 0 ? 110 : 11);
        Object o = x > 5 ? "text" : new int[0];
        try {
            String s = (String) o;
            assert x > 5;
        } catch (ClassCastException e) {
            assert x <= 5;
        }
    }
}
