// Symbolic keys can collide.
import java.util.HashSet;
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        HashSet<Integer> set = new HashSet<>();
        set.add(Verifier.nondetInt());
        set.add(77);
        assert set.size() == 2;
    }
}
