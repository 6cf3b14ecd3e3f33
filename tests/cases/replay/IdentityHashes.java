// min-jdk: 8
// Identity hashes and the iteration orders that follow from them. HotSpot's hashes often repeat from
// run to run, so each thread first uses up a number of them that depends on the clock.

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

public class IdentityHashes extends Scaffold {
    static final class Key {
        final int id;

        Key(int id) {
            this.id = id;
        }
    }

    static final Set<Key> keys = Collections.synchronizedSet(new HashSet<>());

    static void add(int base) {
        for (long n = Math.floorMod(System.nanoTime(), 997L); n > 0; n--) new Object().hashCode();
        for (int i = 0; i < 12; i++) keys.add(new Key(base + i));
    }

    public static void main(String[] args) throws Exception {
        together(() -> add(0), () -> add(100));
        Map<Key, Integer> byIdentity = new IdentityHashMap<>();
        List<Integer> order = new ArrayList<>();
        for (Key key : keys) {
            order.add(key.id);
            byIdentity.put(key, key.id);
        }
        result(order);
        result(byIdentity.values());
        result(new Object() + " " + Key.class.hashCode() + " " + TimeUnit.DAYS.hashCode() + " " + new int[0]);
        Runnable lambda = () -> result(order.size());
        result(lambda.getClass().hashCode() + " " + new Object().hashCode());
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
