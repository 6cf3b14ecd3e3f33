// Polls a queue while the JVM fills it. References made by reflection are as unrecorded as those of the JDK's caches.

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;

public class PollsAQueue {
    public static void main(String[] args) throws ReflectiveOperationException {
        Constructor<?> weak = WeakReference.class.getConstructor(Object.class, ReferenceQueue.class);
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object[] references = new Object[50_000];
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < references.length; i++) references[i] = weak.newInstance(new Object(), queue);
            System.gc();
            for (int i = 0; i < 20 * references.length; i++) queue.poll();
        }
        System.out.println(System.nanoTime());
    }
}
