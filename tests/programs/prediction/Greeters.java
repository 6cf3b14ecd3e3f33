// Deadlocks in every run: on the monitors of synchronized methods or, given an argument, by waiting for nobody.

import java.util.concurrent.Phaser;

public class Greeters {
    static final Phaser BOTH = new Phaser(2);

    synchronized void greet(Greeters other) {
        BOTH.arriveAndAwaitAdvance();
        other.answer();
    }

    synchronized void answer() {}

    public static void main(String[] args) {
        if (args.length > 0) BOTH.arriveAndAwaitAdvance();
        Greeters one = new Greeters(), other = new Greeters();
        new Thread(() -> one.greet(other), "first").start();
        other.greet(one);
    }
}
