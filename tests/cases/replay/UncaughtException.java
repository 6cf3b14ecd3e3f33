// min-jdk: 8
// exit: 1
// A worker and then main die of uncaught exceptions; a surviving thread prints after main is gone.

public class UncaughtException extends Scaffold {
    static int counter;

    static void count() {
        for (int i = 0; i < 200_000; i++) counter = counter * 31 + i;
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> {
            count();
            throw new IllegalStateException("worker at " + System.nanoTime());
        });
        worker.setUncaughtExceptionHandler((thread, e) -> result(e.getMessage()));
        worker.start();
        count();
        worker.join();
        Thread main = Thread.currentThread();
        spawn(() -> {
            main.join();
            result("after main " + counter);
        });
        throw new IllegalStateException("main fails on purpose");
    }
}
