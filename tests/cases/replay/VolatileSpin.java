// min-jdk: 8
// Busy waiting with no call in the loop: the recorder must preempt the spinner for the run to end.

import java.util.Arrays;

public class VolatileSpin extends Scaffold {
    static volatile int turn;
    static final long[] spins = new long[2];

    static void play(int id) {
        for (int round = 0; round < 4; round++) {
            long count = 0;
            while (turn != id) count++;
            spins[id] = spins[id] * 31 + count;
            turn = 1 - id;
        }
    }

    public static void main(String[] args) throws Exception {
        together(() -> play(0), () -> play(1));
        result(Arrays.toString(spins));
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
