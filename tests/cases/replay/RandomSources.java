// min-jdk: 8
// Generators seeded by the clock and by the operating system.

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

public class RandomSources {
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

    /** Prints a line. The exception puts its hash in the JVM's own log, where the test looks for it. */
    static void result(Object value) {
        String line = "result " + value;
        System.out.println(line);
        try {
            throw new Exception("witness:" + line.hashCode() + ":");
        } catch (Exception expected) {
            // Thrown only to be logged.
        }
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }

    interface Task {
        void run() throws Exception;
    }

    static Thread spawn(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception | AssertionError e) {
                e.printStackTrace();
                System.exit(1);
            }
        });
        thread.start();
        return thread;
    }
}
