// An uncaught exception only ends the path.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int x = Verifier.nondetInt();
        int[] a = new int[3];
        a[x] = 10 / x;
        assert x == 1 || x == 2;
    }
}
