// min-jdk: 8
// reaches: StableIdentityHashes.stayTheSame:(Ljava/lang/String;[Ljava/lang/Object;)V
// reaches: StableIdentityHashes$Cell.twin:()LStableIdentityHashes$Cell;
// never: StableIdentityHashes.unused:()V

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;

/** Object ids may live in the header, beside the identity hash. The hash must keep its contract all the same. */
public class StableIdentityHashes {
    static final int COUNT = 500;
    static Object published;

    static class Cell implements Cloneable {
        int value;

        Cell twin() {
            try {
                return (Cell) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static Object[] make(Supplier<Object> supplier) {
        Object[] objects = new Object[COUNT];
        for (int i = 0; i < COUNT; i++) objects[i] = supplier.get();
        return objects;
    }

    static void stayTheSame(String what, Object[] objects) throws InterruptedException {
        int[] hashes = new int[COUNT];
        Set<Integer> distinct = new HashSet<>();
        Set<Integer> buckets = new HashSet<>();
        for (int i = 0; i < COUNT; i++) {
            if (i % 2 == 0) {
                hashes[i] = objects[i].hashCode();
            } else {
                synchronized (objects[i]) {
                    hashes[i] = System.identityHashCode(objects[i]);
                }
            }
            distinct.add(hashes[i]);
            buckets.add(hashes[i] & 15);
        }
        for (int i = 0; i < 4; i++) {
            synchronized (objects[i]) {
                objects[i].wait(1);
            }
        }
        System.gc();
        boolean stable = true;
        for (int i = 0; i < COUNT; i++) {
            published = objects[i];
            stable &= hashes[i] >= 0 && hashes[i] == System.identityHashCode(published);
            // The library's view of the hash must be the program's.
            stable &= published.toString().endsWith("@" + Integer.toHexString(hashes[i]));
        }
        boolean spread = distinct.size() > COUNT - 5 && buckets.size() == 16;
        System.out.println(what + ": stable " + stable + ", spread " + spread);
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        Cell cell = new Cell();
        int[] array = {1};
        cell.value = cell.hashCode() + array.hashCode();
        stayTheSame("objects", make(Object::new));
        stayTheSame("cells", make(() -> new Cell()));
        stayTheSame("clones of a hashed object", make(cell::twin));
        stayTheSame("clones of a hashed array", make(() -> array.clone()));
        System.out.println("null " + System.identityHashCode(null));
    }
}
