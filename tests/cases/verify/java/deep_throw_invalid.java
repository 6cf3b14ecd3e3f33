// An exception from deep in a recursion.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    static void down(int n, int depth) {
        if (depth == 25) throw new IllegalStateException();
        if (n > 0) down(n - 1, depth + 1);
    }
    public static void main(String[] args) {
        try {
            down(Verifier.nondetInt(), 0);
        } catch (IllegalStateException e) {
            assert false;
        }
    }
}
