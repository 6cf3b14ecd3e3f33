// Casts from floats saturate, and NaN becomes zero.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        float f = Verifier.nondetFloat();
        int i = (int) f;
        if (f != f) assert i == 0;
        if (f > 3e9f) assert i == Integer.MAX_VALUE;
        if (f > -1 && f < 1) assert i == 0;
        assert Float.floatToIntBits(1f) == 0x3f800000 && 5.5 % 2 == 1.5;
    }
}
