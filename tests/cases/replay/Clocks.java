// min-jdk: 8
// Every clock, also from a loop hot enough for the JIT to use its intrinsics.

import java.time.Instant;
import java.util.Arrays;

public class Clocks extends Scaffold {
    static long sample() {
        long digest = 0;
        for (int i = 0; i < 50_000; i++) digest = digest * 31 + System.nanoTime() + System.currentTimeMillis();
        return digest;
    }

    public static void main(String[] args) throws Exception {
        result(System.currentTimeMillis());
        result(System.nanoTime());
        result(Instant.now());
        long[] digests = new long[2];
        together(() -> digests[0] = sample(), () -> digests[1] = sample());
        result(Arrays.toString(digests));
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
