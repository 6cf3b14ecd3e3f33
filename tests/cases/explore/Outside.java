// expect: passes
// Time is not skipped while a subprocess or the collector may yet answer.

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;

public class Outside {
    public static void main(String[] args) throws Exception {
        System.out.println("start");
        Process child = new ProcessBuilder("sleep", "0.05").start();
        if (!child.waitFor(20, TimeUnit.SECONDS)) throw new AssertionError("the subprocess timed out");

        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        WeakReference<Object> weak = new WeakReference<>(new Object(), queue);
        System.gc();
        if (queue.remove(20_000) != weak) throw new AssertionError("the collector timed out");
        System.out.println("ok");
    }
}
