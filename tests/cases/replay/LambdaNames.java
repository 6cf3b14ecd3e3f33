// min-jdk: 8
// The JVM ends a lambda's name with an address, which shows in its text and in the stacks of other threads.

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;

public class LambdaNames extends Scaffold {
    public static void main(String[] args) throws Exception {
        Function<String, Integer> one = String::length;
        Function<String, Integer> twin = String::length;
        Set<String> names = new HashSet<>();
        for (Object lambda : new Object[] {one, twin, Comparator.comparing(one), Function.identity()}) {
            String name = lambda.getClass().getName();
            if (!name.matches("[\\w.]+\\$\\$Lambda(\\$\\d+)?/\\w+") || !names.add(name)) throw new AssertionError(name);
            result(lambda + " " + name.hashCode());
        }

        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch seen = new CountDownLatch(1);
        Thread other = spawn(() -> {
            started.countDown();
            seen.await();
        });
        started.await();
        result(Arrays.hashCode(other.getStackTrace()));
        result(Arrays.toString(Thread.getAllStackTraces().get(other)).hashCode());
        seen.countDown();
    }
}
