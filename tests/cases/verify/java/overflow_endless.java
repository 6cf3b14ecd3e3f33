// The sum overflows only after a billion iterations, which must not be proved away.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        int s = 0;
        for (int i = 0; i < n; i++) s += 2;
        assert s >= 0;
    }
}
