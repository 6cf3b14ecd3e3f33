// Two threads deadlock, and a third dies of an exception. Names and messages look like markup.

public class Diners {
    static final String MARKUP = "</script><img src=x onerror=alert(1)>";
    static final Object FORK = new Object(), KNIFE = new Object();
    static volatile int seated;
    static int meals;

    public static void main(String[] args) throws InterruptedException {
        eat(FORK, KNIFE);
        Thread waiter = new Thread(Diners::dropTray, MARKUP);
        waiter.start();
        waiter.join();

        Thread ada = new Thread(() -> dine(FORK, KNIFE), "ada"), bob = new Thread(() -> dine(KNIFE, FORK), "bob");
        ada.start();
        bob.start();
        while (ada.getState() != Thread.State.BLOCKED || bob.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        System.out.println("ready");
        ada.join();
    }

    static void dine(Object first, Object second) {
        synchronized (first) { // takes
            synchronized (Diners.class) { seated++; }
            while (seated < 2) Thread.yield();
            synchronized (second) { meals++; } // waits <b>for ever</b>
        }
    }

    static void eat(Object first, Object second) {
        synchronized (first) { meals++; }
        synchronized (second) { meals++; }
    }

    static void dropTray() {
        throw new IllegalStateException(MARKUP); // throws
    }

    static void payTheBill() {}
}
