// Only small boxes are shared.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int x = Verifier.nondetInt();
        Integer a = x, b = x;
        assert a.equals(b);
        if (x >= -128 && x < 128) assert a == b;
        Verifier.assume(x >= 100 && x <= 128);
        assert a == b;
    }
}
