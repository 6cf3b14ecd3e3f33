import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Shows each of some objects to the agent several times, while their headers go through every state. */
public class Identities {
    static Object shown;

    static void show(Object object) {
        shown = object;
    }

    public static void main(String[] args) throws Exception {
        // The JDK makes these, so they are first seen fresh, hashed, locked, and locked with a hash.
        List<Object> objects = new ArrayList<>();
        for (int i = 0; i < 4; i++) objects.add(Collections.synchronizedList(Collections.singletonList(i)));
        System.identityHashCode(objects.get(1));
        System.identityHashCode(objects.get(3));
        show(objects.get(0));
        show(objects.get(1));
        for (Object locked : objects.subList(2, 4)) ((List<?>) locked).forEach(element -> show(locked));

        int hashes = 0;
        for (int round = 0; round < 4; round++) {
            for (Object object : objects) {
                synchronized (object) {
                    if (round == 1) hashes += System.identityHashCode(object);
                    if (round == 2) object.wait(1);
                    if (round == 3) hashes -= System.identityHashCode(object);
                    show(object);
                }
            }
            System.gc();
        }
        Thread other = new Thread(() -> objects.forEach(Identities::show));
        synchronized (objects.get(0)) {
            other.start();
            other.join();
        }
        System.out.println("hashes moved by " + hashes);
    }
}
