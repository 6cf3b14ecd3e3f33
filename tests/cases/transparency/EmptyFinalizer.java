// min-jdk: 8
// reaches: EmptyFinalizer.<init>:()V
// never: EmptyFinalizer.finalize:()V

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

/** The JVM ignores an empty finalizer, so one collection frees the object. A probe in it would take two. */
public class EmptyFinalizer {
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {}

    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        PhantomReference<Object> phantom = new PhantomReference<>(new EmptyFinalizer(), queue);
        System.gc();
        System.out.println("freed at once: " + (queue.remove(5_000) == phantom));
    }
}
