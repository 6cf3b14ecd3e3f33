// A stream pipeline, from the JDK's bytecode.
import java.util.Optional;
import java.util.stream.IntStream;
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int x = Verifier.nondetInt();
        assert IntStream.range(0, 3).map(i -> i + x).sum() == 3 * x + 3;
        assert Optional.of(x).map(v -> v - 1).get() == x - 1;
    }
}
