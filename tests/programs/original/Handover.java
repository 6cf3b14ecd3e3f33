/** Hands a value to a thread that waits with its monitor entered twice, and then runs many short threads. */
public class Handover {
    static long value;
    static boolean waiting;
    static int finished;

    static synchronized void await() {
        synchronized (Handover.class) {
            waiting = true;
            Handover.class.notifyAll();
            while (value == 0) pause();
        }
    }

    static void pause() {
        try {
            Handover.class.wait();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static synchronized void finish() {
        finished++;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread waiter = new Thread(Handover::await);
        waiter.start();
        synchronized (Handover.class) {
            while (!waiting) pause();
            value = 0xf122334455667788L;
            Handover.class.notifyAll();
        }
        waiter.join();
        for (int i = 0; i < 300; i++) {
            Thread worker = new Thread(Handover::finish);
            worker.start();
            worker.join();
        }
        System.out.println(finished);
    }
}
