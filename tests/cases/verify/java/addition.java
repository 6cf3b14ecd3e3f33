// Recursion without a bound.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    static int add(int m, int n) {
        return n == 0 ? m : add(m + 1, n - 1);
    }
    public static void main(String[] args) {
        int m = Verifier.nondetInt(), n = Verifier.nondetInt();
        Verifier.assume(n >= 0);
        assert add(m, n) == m + n;
    }
}
