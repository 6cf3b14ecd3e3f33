// Calls a new method while holding a monitor that an unmounting virtual thread needs, as Thread.getState can.

import java.lang.reflect.Field;
import java.util.concurrent.locks.LockSupport;

public class HeldUnmount {
    static volatile boolean runs, mayPark;

    public static void main(String[] args) throws Exception {
        Runnable task = () -> {
            runs = true;
            while (!mayPark) {}
            LockSupport.parkNanos(1_000_000);
        };
        Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        Field lock = Thread.class.getDeclaredField("interruptLock");
        lock.setAccessible(true);
        while (!runs) {}
        synchronized (lock.get(thread)) {
            mayPark = true;
            Thread.sleep(200);
            inside();
        }
        thread.join();
    }

    static void inside() {}
}
