// Arrays.sort, copyOf and equals.
import java.util.Arrays;
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int[] a = {Verifier.nondetInt(), Verifier.nondetInt(), Verifier.nondetInt(), Verifier.nondetInt()};
        int[] b = Arrays.copyOf(a, 4);
        assert Arrays.equals(a, b);
        Arrays.sort(a);
        for (int i = 1; i < 4; i++) assert a[i - 1] <= a[i];
    }
}
