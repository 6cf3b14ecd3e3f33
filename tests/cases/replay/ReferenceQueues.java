// min-jdk: 8
// java-options: -Xmx32m -Xmn2m
// Each kind of reference, cleared by System.gc and then by a full heap, and seen through get, queues and finalizers.

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

public class ReferenceQueues extends Scaffold {
    static final Random RANDOM = new Random();
    static final AtomicInteger FINALIZED = new AtomicInteger();
    static final List<Object> KEPT = new ArrayList<>();
    static byte[] garbage;

    static class Mortal {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            FINALIZED.incrementAndGet();
        }
    }

    public static void main(String[] args) throws Exception {
        onRequest();
        whileAllocating();
        whenTheHeapIsFull();
    }

    @SuppressWarnings({"deprecation", "removal"})
    static void onRequest() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<Object>> references = new ArrayList<>();
        Map<Object, Integer> map = new WeakHashMap<>();
        for (int i = 0; i < 20; i++) references.add(track(i, queue, map));
        System.gc();
        result(map.size() + " " + references.get(0).isEnqueued() + " " + (references.get(2).get() == null));
        List<Integer> order = new ArrayList<>();
        while (order.size() < references.size() - KEPT.size()) order.add(references.indexOf(queue.remove()));
        result(order + " " + queue.poll() + " " + queue.remove(2) + " " + map.values());
        int before = FINALIZED.get();
        System.runFinalization();
        result(before + " " + FINALIZED.get());
    }

    /** A method of its own, so that no local variable keeps the referent alive. */
    static Reference<Object> track(int id, ReferenceQueue<Object> queue, Map<Object, Integer> map) {
        Object referent = new Object();
        if (RANDOM.nextInt(3) == 0) KEPT.add(referent);
        map.put(referent, id);
        new Mortal();
        return id % 2 == 0 ? new WeakReference<>(referent, queue) : new PhantomReference<>(referent, queue);
    }

    static void whileAllocating() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        List<Reference<Object>> references = new ArrayList<>();
        for (int i = 0; i < 5; i++) references.add(new PhantomReference<>(new Object(), queue));
        FutureTask<Reference<?>> first = new FutureTask<>(queue::remove);
        new Thread(first).start();
        int allocations = 0;
        for (; !first.isDone(); allocations++) {
            garbage = new byte[RANDOM.nextInt(8192)];
            // A young collection may promote the references and clear none.
            if (allocations % 5_000 == 4_999) System.gc();
        }
        result(allocations + " " + references.indexOf(first.get()) + " " + references.indexOf(queue.poll()));
    }

    /** Three heaps' worth, so a replay that kept the referents alive would run out of memory. */
    static void whenTheHeapIsFull() {
        ReferenceQueue<byte[]> queue = new ReferenceQueue<>();
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        long digest = 0;
        int queued = 0;
        for (int i = 0; i < 400; i++) {
            cache.add(new SoftReference<>(new byte[200_000 + RANDOM.nextInt(100_000)], queue));
            byte[] hit = cache.get(RANDOM.nextInt(cache.size())).get();
            while (queue.poll() != null) queued++;
            digest = digest * 31 + queued + (hit == null ? 0 : hit.length);
        }
        result(digest + " " + queued + " " + cache.stream().filter(entry -> entry.get() != null).count());
    }
}
