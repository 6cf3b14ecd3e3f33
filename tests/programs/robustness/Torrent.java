/** Two threads that make more events than the agent's queue holds, and more inputs than its journal does. */
public class Torrent {
    static final int STEPS = 400_000;

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(Torrent::run);
        other.start();
        run();
        other.join();
        System.out.println("done");
    }

    static void run() {
        Object[] latest = new Object[1];
        for (int i = 0; i < STEPS; i++) {
            step(latest);
            if (i % 50 == 0) System.nanoTime();
        }
    }

    static void step(Object[] latest) {
        latest[0] = latest;
    }
}
