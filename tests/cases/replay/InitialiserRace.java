// min-jdk: 8
// Which thread loads and initialises each class, while the others wait for it inside the JVM.

public class InitialiserRace extends Scaffold {
    static long shared;

    static class Quick {
        static final String BY = claim(0);
    }

    static class Slow {
        static final String BY = claim(10) + Quick.BY;
    }

    static class Heir extends Slow {
        static final String ALSO_BY = claim(2);
    }

    static String claim(int millis) {
        try {
            if (millis > 0) Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return Thread.currentThread().getName() + "@" + shared + " ";
    }

    static void work(int id) {
        for (int i = 0; i < 50_000; i++) shared = shared * 31 + id;
    }

    static void race(int id) {
        work(id);
        String first = id == 0 ? Quick.BY : Slow.BY;
        work(id);
        result(id + ": " + first + Heir.ALSO_BY + shared);
    }

    public static void main(String[] args) throws Exception {
        together(() -> race(0), () -> race(1), () -> race(2), () -> race(3));
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
