// min-jdk: 8
// races: none
// deadlocks: 0
// Each field is handed over through one of java.util.concurrent's classes.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.IntStream;

public class LibraryOrderings extends Scaffold {
    static int atomic, array, updater, adder, semaphore, barrier, phaser, exchanger, map, skipList, copyOnWrite, transfer,
        rendezvous, delayed, completable, forkJoin, scheduled, terminated, timer, condition, readWrite, downgraded, stamped,
        attempted, inspected, table, wrapped, custom, parked;
    volatile int state;

    static class Gate extends AbstractQueuedSynchronizer {
        private static final long serialVersionUID = 1;

        @Override protected boolean tryAcquire(int unused) {
            return compareAndSetState(0, 1);
        }

        @Override protected boolean tryRelease(int unused) {
            setState(0);
            return true;
        }
    }

    static void await(Callable<Boolean> holds) throws Exception {
        while (!holds.call()) Thread.sleep(2);
    }

    static void atomics() throws Exception {
        AtomicInteger flag = new AtomicInteger();
        apart(() -> { atomic++; flag.lazySet(1); }, () -> { await(() -> flag.get() == 1); atomic++; });
        AtomicLongArray flags = new AtomicLongArray(8);
        apart(() -> { array++; flags.incrementAndGet(5); }, () -> { await(() -> flags.get(5) == 1); array++; });
        LibraryOrderings box = new LibraryOrderings();
        AtomicIntegerFieldUpdater<LibraryOrderings> state = AtomicIntegerFieldUpdater.newUpdater(LibraryOrderings.class, "state");
        apart(() -> { updater++; state.compareAndSet(box, 0, 1); }, () -> { await(() -> box.state == 1); updater++; });
        LongAdder sum = new LongAdder();
        apart(() -> { adder++; sum.increment(); }, () -> { await(() -> sum.sum() == 1); adder++; });
    }

    static void synchronisers() throws Exception {
        Semaphore permits = new Semaphore(0);
        apart(() -> { permits.acquire(); semaphore++; }, () -> { semaphore++; permits.release(); });
        CyclicBarrier both = new CyclicBarrier(2, () -> barrier++);
        apart(() -> { both.await(); if (barrier != 2) throw new AssertionError(); }, () -> { barrier++; both.await(); });
        Phaser phase = new Phaser(2);
        apart(() -> { phase.arriveAndAwaitAdvance(); phaser++; }, () -> { phaser++; phase.arrive(); });
        Exchanger<String> swap = new Exchanger<>();
        apart(() -> { swap.exchange("a"); exchanger++; }, () -> { exchanger++; swap.exchange("b"); });
        Gate gate = new Gate();
        Task gated = () -> { gate.acquire(1); custom++; gate.release(1); };
        apart(gated, gated);
        AtomicBoolean go = new AtomicBoolean();
        Thread sleeper = spawn(() -> { while (!go.get()) LockSupport.park(); parked++; });
        parked++;
        go.set(true);
        LockSupport.unpark(sleeper);
        sleeper.join();
    }

    static void collections() throws Exception {
        Map<Integer, Integer> hashed = new ConcurrentHashMap<>(), sorted = new ConcurrentSkipListMap<>();
        apart(() -> { map++; hashed.put(1, 1); }, () -> { await(() -> hashed.containsKey(1)); map++; });
        apart(() -> { skipList++; sorted.put(1, 1); }, () -> { await(() -> sorted.containsKey(1)); skipList++; });
        List<Integer> copied = new CopyOnWriteArrayList<>(), guarded = Collections.synchronizedList(new ArrayList<>());
        apart(() -> { copyOnWrite++; copied.add(1); }, () -> { await(() -> !copied.isEmpty()); copyOnWrite++; });
        apart(() -> { wrapped++; guarded.add(1); }, () -> { await(() -> !guarded.isEmpty()); wrapped++; });
        Hashtable<Integer, Integer> old = new Hashtable<>();
        apart(() -> { table++; old.put(1, 1); }, () -> { await(() -> old.containsKey(1)); table++; });
        BlockingQueue<Integer> linked = new LinkedTransferQueue<>(), direct = new SynchronousQueue<>();
        apart(() -> { linked.take(); transfer++; }, () -> { transfer++; linked.put(1); });
        apart(() -> { direct.take(); rendezvous++; }, () -> { rendezvous++; direct.put(1); });
        BlockingQueue<Integer> heap = new PriorityBlockingQueue<>();
        apart(() -> { delayed++; heap.put(1); }, () -> { heap.take(); delayed++; });
    }

    static void executors() throws Exception {
        completable++;
        CompletableFuture.runAsync(() -> completable++).thenRunAsync(() -> completable++).join();
        completable++;
        int[] squares = new int[200];
        forkJoin = 3;
        IntStream.range(0, squares.length).parallel().forEach(i -> squares[i] = i * forkJoin);
        forkJoin = Arrays.stream(squares).sum() + squares[7];
        ScheduledExecutorService later = Executors.newScheduledThreadPool(2);
        scheduled++;
        later.schedule(() -> scheduled++, 5, TimeUnit.MILLISECONDS).get();
        scheduled++;
        later.execute(() -> terminated++);
        later.shutdown();
        if (later.awaitTermination(1, TimeUnit.MINUTES)) terminated++;
        Timer clock = new Timer();
        CountDownLatch rung = new CountDownLatch(1);
        Thread.sleep(5);
        timer++;
        clock.schedule(new TimerTask() {
            @Override public void run() {
                timer++;
                rung.countDown();
            }
        }, 1);
        rung.await();
        clock.cancel();
    }

    static void locks() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Condition filled = lock.newCondition();
        boolean[] full = {false};
        apart(() -> {
            lock.lock();
            while (!full[0]) filled.await();
            lock.unlock();
            condition++;
        }, () -> {
            condition++;
            lock.lock();
            full[0] = true;
            filled.signalAll();
            lock.unlock();
        });
        Task attempt = () -> { await(lock::tryLock); attempted++; lock.unlock(); };
        apart(attempt, attempt);
        CountDownLatch seen = new CountDownLatch(1);
        apart(() -> { inspected++; lock.lock(); seen.await(); lock.unlock(); },
            () -> { await(lock::isLocked); inspected++; seen.countDown(); });

        ReadWriteLock pair = new ReentrantReadWriteLock();
        Task reads = () -> { pair.readLock().lock(); if (readWrite + downgraded < 0) throw new AssertionError(); pair.readLock().unlock(); };
        apart(reads, () -> { pair.writeLock().lock(); readWrite++; pair.writeLock().unlock(); reads.run(); });
        Task downgrades = () -> {
            pair.writeLock().lock();
            downgraded++;
            pair.readLock().lock();
            pair.writeLock().unlock();
            reads.run();
            pair.readLock().unlock();
        };
        apart(downgrades, downgrades);
        StampedLock stamps = new StampedLock();
        Task stamping = () -> { long stamp = stamps.writeLock(); stamped++; stamps.unlockWrite(stamp); };
        apart(stamping, stamping);
    }

    public static void main(String[] args) throws Exception {
        atomics();
        synchronisers();
        collections();
        executors();
        locks();
        System.out.println("ok");
    }
}
