// The JDK's own collections.
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int x = Verifier.nondetInt(), y = Verifier.nondetInt();
        List<Integer> list = new ArrayList<>();
        list.add(x);
        list.add(0, y);
        int sum = 0;
        for (int v : list) sum += v;
        assert sum == x + y;
        Map<String, Integer> map = new HashMap<>();
        map.put("x", x);
        map.put("y", y);
        assert map.get("y") == y && !map.containsKey("z");
        TreeMap<Integer, Integer> tree = new TreeMap<>();
        tree.put(x, 1);
        tree.put(y, 2);
        assert tree.firstKey() == Math.min(x, y);
        ArrayDeque<Integer> stack = new ArrayDeque<>(list);
        assert stack.pop() == y;
        list.sort(null);
        assert list.get(0) <= list.get(1);
    }
}
