// min-jdk: 8
// Generators seeded by the clock and by the operating system.

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

public class RandomSources extends Scaffold {
    public static void main(String[] args) throws Exception {
        result(new Random().nextLong());
        result(Math.random());
        result(UUID.randomUUID());
        SecureRandom secure = new SecureRandom();
        result(secure.nextLong() + " " + Arrays.toString(secure.generateSeed(4)));
        result(SecureRandom.getInstance("SHA1PRNG").nextLong() + " " + SecureRandom.getInstanceStrong().nextLong());
        long[] local = new long[2];
        together(() -> local[0] = ThreadLocalRandom.current().nextLong(),
                () -> local[1] = ThreadLocalRandom.current().nextLong());
        result(Arrays.toString(local));
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
