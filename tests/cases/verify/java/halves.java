// Quotient and remainder agree.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int x = Verifier.nondetInt();
        assert x / 10 * 10 + x % 10 == x;
    }
}
