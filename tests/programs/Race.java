/** Prints a number that depends on every preemption, and on nothing else. */
public class Race extends Thread {
    static long shared;

    final int id;

    Race(int id) {
        this.id = id;
    }

    @Override
    public void run() {
        for (int i = 0; i < 300_000; i++) shared = shared * 31 + id + i;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] racers = {new Race(1), new Race(2), new Race(3)};
        for (Thread racer : racers) racer.start();
        for (Thread racer : racers) racer.join();
        System.out.println(shared);
    }
}
