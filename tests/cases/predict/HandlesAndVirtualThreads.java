// min-jdk: 21
// races: HandlesAndVirtualThreads.otherField, HandlesAndVirtualThreads.unordered
// deadlocks: 1
// A handle's access orders like the bytecode's of the same place, and a virtual thread like any other.
import java.lang.invoke.*;
import java.util.concurrent.*;

public class HandlesAndVirtualThreads extends Scaffold {
    static int instance, ofClass, element, otherField, tasks, unordered;
    static volatile int global;
    volatile int left, right;

    static void nest(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                Thread.onSpinWait();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        var box = new HandlesAndVirtualThreads();
        VarHandle left = MethodHandles.lookup().findVarHandle(box.getClass(), "left", int.class);
        VarHandle ofGlobal = MethodHandles.lookup().findStaticVarHandle(box.getClass(), "global", int.class);
        VarHandle cells = MethodHandles.arrayElementVarHandle(long[].class);
        long[] flags = new long[4];
        apart(() -> { instance++; left.setRelease(box, 1); }, () -> { while (box.left == 0) Thread.sleep(2); instance++; });
        apart(() -> { ofClass++; global = 1; }, () -> { while ((int) ofGlobal.getAcquire() == 0) Thread.sleep(2); ofClass++; });
        apart(() -> { element++; cells.getAndAdd(flags, 3, 1L); },
            () -> { while ((long) cells.getVolatile(flags, 3) == 0) Thread.sleep(2); element++; });
        apart(() -> { otherField = 1; left.getAndAdd(box, 1); }, () -> otherField = box.right);

        tasks++;
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            executor.submit(() -> tasks++);
        }
        tasks++;
        Object a = new Object(), b = new Object();
        Thread first = Thread.startVirtualThread(() -> { nest(a, b); unordered = 1; });
        Thread.sleep(300);
        Thread.startVirtualThread(() -> { nest(b, a); }).join();
        Thread.startVirtualThread(() -> unordered = 2).join();
        first.join();
        System.out.println("ok");
    }
}
