// Remainders of two symbolic numbers.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }
    public static void main(String[] args) {
        int a = Verifier.nondetInt(), b = Verifier.nondetInt();
        Verifier.assume(a > 0 && a <= 40 && b > 0 && b <= 40);
        int g = gcd(a, b);
        assert a % g == 0 && b % g == 0;
    }
}
