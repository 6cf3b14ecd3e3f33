// A thread that yields at every step does not lose a whole slice each time to one that never stops.

public class PoliteAndBusy extends Scaffold {
    static final int STEPS = 1000;
    static volatile boolean isDone;
    static volatile long spins;

    public static void main(String[] args) throws Exception {
        Thread busy = spawn(() -> {
            while (!isDone) spins++;
        });
        int turns = 0;
        for (int step = 0; step < STEPS; step++) {
            long before = spins;
            Thread.yield();
            if (spins != before) turns++;
        }
        isDone = true;
        busy.join();
        if (turns > STEPS / 2) throw new AssertionError("starved");
        result(turns + " turns and " + spins + " spins");
    }
}
