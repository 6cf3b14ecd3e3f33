// min-jdk: 8
// reaches: BlockingInitialisers$Sleepy.<clinit>:()V
// reaches: BlockingInitialisers$Delegating.<clinit>:()V
// reaches: BlockingInitialisers$Spinning.<clinit>:()V
// reaches: BlockingInitialisers$Failing.<clinit>:()V
// never: BlockingInitialisers$Failing.value:()I

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/**
 * Threads race for initialisers that sleep, join or spin. The losers wait inside the JVM, where no
 * event tells an agent that they have blocked.
 */
public class BlockingInitialisers {
    static volatile int delivered;

    static class Sleepy {
        static int value = nap(1);
    }

    static class Delegating {
        static final int VALUE = delegate();

        static int value() {
            return VALUE;
        }
    }

    static class Spinning {
        static int shared = spin();
        final int value = shared;
    }

    static class Failing {
        static int value = 1 / nap(0);

        static int value() {
            return value;
        }
    }

    static int nap(int result) {
        try {
            Thread.sleep(30);
            return result;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static int delegate() {
        Thread helper = new Thread(() -> delivered = nap(2));
        helper.start();
        try {
            helper.join();
            return delivered;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static int spin() {
        new Thread(() -> delivered = 3).start();
        while (delivered != 3) continue;
        return delivered;
    }

    static void race(String what, Callable<Object> access) throws Exception {
        List<FutureTask<String>> racers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            FutureTask<String> racer = new FutureTask<>(() -> {
                try {
                    return access.call().toString();
                } catch (LinkageError e) {
                    return e.getClass().getSimpleName();
                }
            });
            racers.add(racer);
            new Thread(racer).start();
        }
        List<String> results = new ArrayList<>();
        for (FutureTask<String> racer : racers) results.add(racer.get());
        Collections.sort(results);
        System.out.println(what + " " + results);
    }

    public static void main(String[] args) throws Exception {
        race("getstatic", () -> Sleepy.value);
        race("invokestatic", () -> Delegating.value());
        race("new", () -> new Spinning().value);
        race("forName", () -> Class.forName("BlockingInitialisers$Failing"));
    }
}
