// Adding one need not change a float.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        float f = Verifier.nondetFloat();
        Verifier.assume(f > 0 && f < 1e20f);
        assert f + 1 > f;
    }
}
