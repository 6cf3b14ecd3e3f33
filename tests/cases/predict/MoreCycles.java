// min-jdk: 8
// races: none
// deadlocks: 7
// Seven cycles that can close, and four that cannot.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

public class MoreCycles extends Scaffold {
    static volatile boolean isDone;

    static void nest(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                isDone = isDone;
            }
        }
    }

    static void nest(Lock outer, Lock inner) {
        outer.lock();
        inner.lock();
        inner.unlock();
        outer.unlock();
    }

    static void possible() throws Exception {
        Object monitor = new Object();
        Lock lock = new ReentrantLock();
        apart(() -> { synchronized (monitor) { lock.lockInterruptibly(); lock.unlock(); } },
            () -> { lock.lock(); synchronized (monitor) { monitor.notify(); } lock.unlock(); });

        Hashtable<Integer, Integer> one = new Hashtable<>(), other = new Hashtable<>();
        apart(() -> one.equals(other), () -> other.equals(one));
        List<Integer> first = Collections.synchronizedList(new ArrayList<>(Arrays.asList(1)));
        List<Integer> second = Collections.synchronizedList(new ArrayList<>(Arrays.asList(2)));
        apart(() -> first.addAll(second), () -> second.addAll(first));

        ReadWriteLock a = new ReentrantReadWriteLock(), b = new ReentrantReadWriteLock();
        apart(() -> nest(a.writeLock(), b.readLock()), () -> nest(b.writeLock(), a.writeLock()));
        ReadWriteLock c = new ReentrantReadWriteLock(), d = new ReentrantReadWriteLock();
        apart(() -> nest(c.readLock(), d.writeLock()), () -> nest(d.readLock(), c.writeLock()));

        Object outer = new Object(), inner = new Object();
        apart(() -> { synchronized (outer) { synchronized (inner) { outer.wait(1); } } }, () -> nest(outer, inner));

        Object x = new Object(), y = new Object();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Future<?> early = pool.submit(() -> nest(x, y));
        pool.submit(() -> { Thread.sleep(200); nest(y, x); return null; }).get();
        early.get();
        pool.shutdown();
    }

    static void impossible() throws Exception {
        Object a = new Object(), b = new Object();
        CountDownLatch done = new CountDownLatch(1);
        apart(() -> { nest(a, b); done.countDown(); }, () -> { done.await(); nest(b, a); });
        apart(() -> { nest(a, b); isDone = true; }, () -> { while (!isDone) Thread.sleep(2); nest(b, a); });

        Lock c = new ReentrantLock(), d = new ReentrantLock();
        apart(() -> nest(c, d), () -> { d.lock(); if (c.tryLock(1, TimeUnit.SECONDS)) c.unlock(); d.unlock(); });
        Lock e = new ReentrantReadWriteLock().readLock(), f = new ReentrantReadWriteLock().readLock();
        apart(() -> nest(e, f), () -> nest(f, e));
    }

    public static void main(String[] args) throws Exception {
        possible();
        impossible();
        System.out.println("ok");
    }

    static void apart(Task first, Task second) throws InterruptedException {
        apart(200, first, second);
    }
}
