// A small program in which every analysis has something to find: a race, an unchecked next() and a false assertion.

import java.util.ArrayList;
import java.util.Arrays;

public class Shop {
    static int stock;

    static void add() {
        stock++;
    }

    public static void order(int count) {
        assert count != 7;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(Shop::add);
        other.start();
        boolean isCalm = args.length > 0;
        if (isCalm) other.join();
        add();
        other.join();
        if (new ArrayList<>(Arrays.asList(stock)).iterator().next() != 2) throw new AssertionError("lost");
    }
}
