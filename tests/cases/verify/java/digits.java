// Reversing three digits twice.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    static int reverse(int n) {
        int r = 0;
        for (; n > 0; n /= 10) r = r * 10 + n % 10;
        return r;
    }
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        Verifier.assume(n >= 100 && n <= 999 && n % 10 != 0);
        assert reverse(reverse(n)) == n;
    }
}
