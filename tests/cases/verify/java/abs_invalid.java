// The least int has no absolute value.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        assert Math.abs(Verifier.nondetInt()) >= 0;
    }
}
