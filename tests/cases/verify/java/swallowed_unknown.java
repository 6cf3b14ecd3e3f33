// An assertion fails, but no run ends in its error.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        try {
            assert Verifier.nondetInt() != 3;
        } catch (AssertionError e) {
            return;
        }
    }
}
