// Several dimensions, clones and store checks.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int n = Verifier.nondetInt();
        Verifier.assume(n > 0 && n < 4);
        long[][] grid = new long[n][2];
        grid[n - 1][1] = 7;
        long[][] copy = grid.clone();
        assert copy != grid && copy[n - 1][1] == 7 && copy[0][0] == 0;
        Object[] objects = new String[1];
        try {
            objects[0] = grid;
            assert false;
        } catch (ArrayStoreException e) {
            assert objects[0] == null;
        }
    }
}
