// min-jdk: 8
// java-options: -Xmn2m
// The program sees when the collector clears its references, and a replay allocates differently from its recording.

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.function.Function;

public class WeakReferences extends Scaffold {
    static byte[] garbage;

    public static void main(String[] args) {
        Random random = new Random();
        Map<Object, Integer> cache = new WeakHashMap<>();
        for (int round = 0; round < 4; round++) {
            WeakReference<Object> weak = new WeakReference<>(new Object());
            int allocations = 0;
            while (allocations < 5_000 && weak.get() != null) {
                garbage = new byte[random.nextInt(4096)];
                cache.put(new Object(), allocations++);
            }
            result("lasted " + allocations + ", last size " + garbage.length + ", cached " + cache.size());
        }

        Function<Object, WeakReference<Object>> make = WeakReference::new;
        Function<WeakReference<Object>, Object> get = WeakReference::get;
        WeakReference<Object> weak = make.apply(new Object());
        int allocations = 0;
        for (; allocations < 5_000 && get.apply(weak) != null; allocations++) garbage = new byte[random.nextInt(4096)];
        result("through method references, lasted " + allocations);
    }
}
