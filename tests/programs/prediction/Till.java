// A race and a lock cycle in a program that reads its input and writes files. A comment marks each racing line.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Paths;

public class Till {
    static int takings;
    int cash = 100;

    synchronized void receive(int amount) {
        cash += amount;
    }

    synchronized void pay(Till other, int amount) {
        cash -= amount;
        other.receive(amount);
    }

    static void pause() {
        try {
            Thread.sleep(300);
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    public static void main(String[] args) throws Exception {
        int price = Integer.parseInt(new BufferedReader(new InputStreamReader(System.in)).readLine());
        Files.write(Paths.get("opened"), new byte[1]);
        System.out.println("price " + price);
        Till left = new Till(), right = new Till();
        // This thread's child never starts in a run that is steered to the deadlock.
        Thread early = new Thread(() -> {
            left.pay(right, price);
            new Thread(Till::pause, "helper").start();
            takings = price; // the write
        }, "early");
        early.start();
        pause();
        Thread late = new Thread(() -> {
            int seen = takings; // the read
            right.pay(left, seen);
        }, "late");
        late.start();
        early.join();
        late.join();
        Files.write(Paths.get("closed"), new byte[1]);
    }
}
