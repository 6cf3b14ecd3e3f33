// Threads deadlock in the way that the argument names. A comment marks the line at which each of them is stuck.

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

public class Deadlocks {
    static final AtomicInteger HOLDING = new AtomicInteger();
    static Thread[] threads;
    static int progress;

    public static void main(String[] args) throws InterruptedException {
        System.out.println("started at " + System.nanoTime());
        switch (args[0]) {
            case "locks": locks(); break;
            case "mixed": mixed(); break;
            default: monitors();
        }
        boolean daemons = args[0].equals("daemons");
        for (Thread thread : threads) {
            thread.setDaemon(daemons);
            thread.start();
        }
        if (args[0].equals("ticking")) tick();
        while (!allStuck()) Thread.sleep(1);
        System.out.println("ready");
        if (!daemons) threads[0].join();
    }

    static void monitors() {
        Object fork = new Object(), knife = new Object();
        threads = new Thread[] {new Thread(() -> {
            synchronized (fork) {
                awaitOthers();
                synchronized (knife) { progress++; } // monitors: diner-ada
            }
        }, "diner-ada"), new Thread(() -> {
            synchronized (knife) {
                awaitOthers();
                synchronized (fork) { progress++; } // monitors: diner-bob
            }
        }, "diner-bob")};
    }

    static void locks() {
        Lock fork = new ReentrantLock(), knife = new ReentrantLock();
        threads = new Thread[] {new Thread(() -> {
            fork.lock();
            awaitOthers();
            knife.lock(); // locks: diner-ada
        }, "diner-ada"), new Thread(() -> {
            knife.lock();
            awaitOthers();
            fork.lock(); // locks: diner-bob
        }, "diner-bob")};
    }

    static void mixed() {
        Object fork = new Object();
        Lock knife = new ReentrantLock();
        threads = new Thread[] {new Thread(() -> {
            synchronized (fork) {
                awaitOthers();
                knife.lock(); // mixed: diner-ada
            }
        }, "diner-ada"), new Thread(() -> {
            knife.lock();
            awaitOthers();
            try {
                threads[2].join(); // mixed: diner-bob
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, "diner-bob"), new Thread(() -> {
            awaitOthers();
            synchronized (fork) { progress++; } // mixed: diner-cyd
        }, "diner-cyd")};
    }

    static void tick() {
        new Timer("ticker").schedule(new TimerTask() {
            @Override
            public void run() {
                progress++;
            }
        }, 0, 5);
    }

    /** Spins, so that a thread that is not runnable afterwards is in the deadlock. */
    static void awaitOthers() {
        HOLDING.incrementAndGet();
        while (HOLDING.get() < threads.length) Thread.yield();
    }

    static boolean allStuck() {
        if (HOLDING.get() < threads.length) return false;
        for (Thread thread : threads) {
            if (thread.getState() == Thread.State.RUNNABLE) return false;
        }
        return true;
    }
}
