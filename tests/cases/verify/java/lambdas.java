// Captures, boxing and method references.
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int k = Verifier.nondetInt(), x = Verifier.nondetInt();
        Function<Integer, Integer> add = v -> v + k;
        IntBinaryOperator max = Math::max;
        Supplier<List<Long>> lists = ArrayList::new;
        assert add.andThen(add).apply(x) == x + 2 * k;
        assert max.applyAsInt(x, k) >= k && lists.get().isEmpty();
    }
}
