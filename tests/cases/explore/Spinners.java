// expect: passes
// Threads that spin, on a flag, the clock or yield, shut nobody out.

import java.util.concurrent.atomic.AtomicInteger;

public class Spinners {
    static final AtomicInteger turn = new AtomicInteger();

    static void play(int side) {
        for (int round = side; round < 30; round += 3) {
            long end = System.nanoTime() + 1_000_000_000;
            while (turn.get() != round) {
                if (side == 1) Thread.yield();
                if (side == 2 && System.nanoTime() > end) throw new AssertionError("starved");
            }
            turn.incrementAndGet();
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        new Thread(() -> play(1)).start();
        new Thread(() -> play(2)).start();
        play(0);
        for (long end = System.currentTimeMillis() + 2; System.currentTimeMillis() < end; ) {}
        System.out.println("ok");
    }
}
