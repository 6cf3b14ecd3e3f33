// min-jdk: 8
// reaches: GarbageIsCollected$Mortal.finalize:()V
// reaches: GarbageIsCollected.use:(LGarbageIsCollected$Node;)LGarbageIsCollected$Node;
// never: GarbageIsCollected$Node.hashCode:()I

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The agent may keep nothing alive, and a finalizer runs traced code on a thread that the JVM owns. */
public class GarbageIsCollected {
    static final CountDownLatch FINALIZED = new CountDownLatch(1);
    static final Object LOCK = new Object();
    static int finalizations;

    public static class Node {
        Object next;

        @Override
        public int hashCode() {
            return 0;
        }
    }

    static class Mortal {
        int weight = 1;

        @Override
        protected void finalize() {
            synchronized (LOCK) {
                finalizations += weight;
            }
            FINALIZED.countDown();
        }
    }

    static Node use(Node node) throws InterruptedException {
        synchronized (node) {
            node.next = new Object[] {node};
            node.wait(1);
        }
        return node;
    }

    static Thread endedThread() throws InterruptedException {
        Thread thread = new Thread(() -> new Node().next = LOCK);
        thread.start();
        thread.join();
        return thread;
    }

    static ClassLoader usedLoader() throws Exception {
        URL classes = GarbageIsCollected.class.getProtectionDomain().getCodeSource().getLocation();
        ClassLoader loader = new URLClassLoader(new URL[] {classes}, null);
        loader.loadClass("GarbageIsCollected$Node").getConstructor().newInstance();
        return loader;
    }

    static void expectCollected(String what, Callable<Object> garbage) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object referent = garbage.call();
        Reference<Object> weak = new WeakReference<>(referent);
        Reference<Object> phantom = new PhantomReference<>(referent, queue);
        referent = null;
        Reference<?> queued = null;
        for (int i = 0; i < 100 && queued == null; i++) {
            System.gc();
            queued = queue.remove(50);
        }
        System.out.println(what + ": cleared " + (weak.get() == null) + ", queued " + (queued == phantom));
    }

    public static void main(String[] args) throws Exception {
        expectCollected("an object that was written, locked and waited on", () -> use(new Node()));
        expectCollected("an ended thread", GarbageIsCollected::endedThread);
        expectCollected("a class loader", GarbageIsCollected::usedLoader);
        new Mortal();
        for (int i = 0; i < 100 && !FINALIZED.await(50, TimeUnit.MILLISECONDS); i++) System.gc();
        synchronized (LOCK) {
            System.out.println("finalizations " + finalizations);
        }
    }
}
