// min-jdk: 8
// races: NearMisses.otherFlag, NearMisses.late, NearMisses.otherElement, NearMisses.readLocked, NearMisses.otherLock
// races: NearMisses.beforeLock, NearMisses.unheard, NearMisses.timedOut, NearMisses.otherThread, NearMisses.unjoined
// races: NearMisses.linked, NearMisses.pooled, NearMisses.looped, NearMisses.afterLoop, NearMisses$Base.inherited
// races: NearMisses.published, NearMisses$Lazy.value, boolean[], long[], java.lang.String[]
// deadlocks: 0
// Each field is accessed beside synchronisation that does not order it.
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

public class NearMisses extends Scaffold {
    static int otherFlag, late, otherElement, readLocked, otherLock, beforeLock, unheard, timedOut, otherThread, unjoined,
        linked, pooled, looped, afterLoop;
    static volatile boolean left, right;
    static Frozen published;

    static class Base {
        long inherited;
    }

    static class Derived extends Base {}

    static class Frozen {
        final int value;

        Frozen(int value) {
            this.value = value;
        }
    }

    static class Lazy {
        static final int[] TABLE = new int[4];
        static int value;

        static {
            for (int i = 0; i < TABLE.length; i++) TABLE[i] = i;
        }
    }

    static void locked(Lock lock, Runnable body) {
        lock.lock();
        body.run();
        lock.unlock();
    }

    public static void main(String[] args) throws Exception {
        apart(() -> { otherFlag = 1; left = true; }, () -> { if (!right) otherFlag = 2; });
        apart(() -> { right = true; late = 1; }, () -> { while (!right) Thread.sleep(2); late = 2; });
        AtomicIntegerArray flags = new AtomicIntegerArray(2);
        apart(() -> { otherElement = 1; flags.set(0, 1); }, () -> otherElement = 2 + flags.get(1));

        Lock shared = new ReentrantReadWriteLock().readLock(), one = new ReentrantLock(), other = new ReentrantLock();
        apart(() -> locked(shared, () -> readLocked = 1), () -> locked(shared, () -> readLocked = 2));
        apart(() -> locked(one, () -> otherLock = 1), () -> locked(other, () -> otherLock = 2));
        apart(() -> { beforeLock = 1; locked(one, () -> {}); }, () -> { locked(one, () -> {}); beforeLock = 2; });

        Object bell = new Object();
        apart(() -> { unheard = 1; synchronized (bell) { bell.notifyAll(); } },
            () -> { Thread.sleep(200); synchronized (bell) { bell.wait(1); } unheard = 2; });
        CountDownLatch over = new CountDownLatch(1);
        Thread slow = spawn(() -> { timedOut = 1; over.await(); });
        slow.join(20);
        timedOut = 2;
        over.countDown();
        Thread busy = spawn(() -> otherThread = 1), idle = spawn(() -> Thread.sleep(25));
        while (idle.isAlive()) Thread.sleep(2);
        otherThread = 2;
        busy.join();
        slow.join();

        Thread forgotten = spawn(() -> unjoined = 1);
        Thread.sleep(25);
        spawn(() -> unjoined = 2).join();
        forgotten.join();

        apart(() -> { linked = 1; Runnable first = () -> ThreadLocalRandom.current().nextInt(); first.run(); },
            () -> { Runnable second = () -> ThreadLocalRandom.current().nextInt(); second.run(); linked = 2; });

        ExecutorService pool = Executors.newFixedThreadPool(2);
        Future<?> task = pool.submit(() -> pooled = 1);
        pool.submit(() -> pooled = 2).get();
        task.get();
        pool.shutdown();

        apart(() -> { for (int i = 0; i < 100_000; i++) looped = i; afterLoop = 1; }, () -> afterLoop = looped);
        Derived derived = new Derived();
        apart(() -> derived.inherited = 1, () -> ((Base) derived).inherited = 2);
        apart(() -> published = new Frozen(1), () -> { if (published != null && published.value != 1) throw new AssertionError(); });
        apart(() -> Lazy.value = 1, () -> Lazy.value = Lazy.TABLE[2]);

        boolean[][] rows = new boolean[2][2];
        apart(() -> rows[1][1] = true, () -> rows[1][1] = false);
        long[] target = new long[4];
        apart(() -> System.arraycopy(new long[2], 0, target, 1, 2), () -> target[2] = 1);
        String[] words = "a b".split(" ");
        apart(() -> words[0] = "c", () -> words[0] = "d");
        System.out.println("ok");
    }
}
