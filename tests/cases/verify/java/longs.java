// Shifts, casts and division on 64 bits.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        long x = Verifier.nondetLong();
        int s = Verifier.nondetInt();
        assert (x << s) == (x << (s & 63));
        assert (int) (x >>> 32) == (int) (x >> 32);
        assert ((long) (int) x == x) == (x >= Integer.MIN_VALUE && x <= Integer.MAX_VALUE);
        char c = Verifier.nondetChar();
        assert c >= 0 && (short) c <= c;
        assert Long.MIN_VALUE / -1 == Long.MIN_VALUE;
    }
}
