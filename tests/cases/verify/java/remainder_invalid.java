// An odd number's remainder can be negative.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int x = Verifier.nondetInt();
        Verifier.assume(x % 2 != 0);
        assert x % 2 == 1;
    }
}
