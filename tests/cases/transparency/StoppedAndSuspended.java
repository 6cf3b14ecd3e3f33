// min-jdk: 8
// reaches: StoppedAndSuspended.spin:()V
// never: StoppedAndSuspended.woke:()V

/** Up to JDK 19, one thread can freeze another or throw an error in it. */
public class StoppedAndSuspended {
    static volatile long spins;

    static void woke() {}

    static void spin() {
        while (true) spins++;
    }

    static void nap() {
        try {
            Thread.sleep(600_000);
        } catch (InterruptedException e) {
            return;
        }
        woke();
    }

    static Thread daemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Thread spinner = daemon(StoppedAndSuspended::spin), sleeper = daemon(StoppedAndSuspended::nap);
        while (spins == 0 || sleeper.getState() != Thread.State.TIMED_WAITING) Thread.sleep(1);
        try {
            Thread.class.getMethod("suspend").invoke(spinner);
        } catch (ReflectiveOperationException unsupported) {
            System.out.println("unsupported");
            return;
        }
        Thread.sleep(20);
        long frozenAt = spins;
        Thread.sleep(50);
        System.out.println("frozen: " + (spins == frozenAt));
        Thread.class.getMethod("resume").invoke(spinner);
        while (spins == frozenAt) Thread.sleep(1);
        for (Thread thread : new Thread[] {spinner, sleeper}) {
            Thread.class.getMethod("stop").invoke(thread);
            thread.join();
            System.out.println(thread.getState());
        }
    }
}
