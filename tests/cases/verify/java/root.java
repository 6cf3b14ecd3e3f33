// An integer square root by bisection.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        Verifier.assume(n >= 0 && n <= 5000);
        int low = 0, high = 256;
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (middle * middle <= n) low = middle;
            else high = middle;
        }
        assert low * low <= n && n < high * high;
    }
}
