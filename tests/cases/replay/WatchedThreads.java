// min-jdk: 8
// What getState, isAlive and isInterrupted say of a thread that is starting, blocking, waking and ending.

public class WatchedThreads extends Scaffold {
    static final Object lock = new Object();
    static long shared;

    static void live() throws InterruptedException {
        for (int i = 0; i < 30_000; i++) shared++;
        synchronized (lock) {
            lock.wait(1);
        }
        Thread.currentThread().interrupt();
        for (int i = 0; i < 30_000; i++) shared++;
        Thread.interrupted();
        Thread.sleep(1);
    }

    static void watch() {
        Thread watched = spawn(WatchedThreads::live);
        long digest = 0;
        int polls = 0;
        for (; watched.isAlive(); polls++) {
            synchronized (lock) {
                digest = digest * 31 + watched.getState().ordinal() + (watched.isInterrupted() ? 8 : 0);
                Thread.yield();
            }
        }
        result(watched.getId() + ": " + polls + " polls saw " + digest + ", then " + watched.getState());
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3; i++) together(WatchedThreads::watch, WatchedThreads::watch);
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
