// expect: fails
// failure: deadlock
// stopped-in: java.util.Hashtable
// Hashtable.equals takes both tables' monitors.

import java.util.Hashtable;

public class CrossedTables {
    public static void main(String[] args) throws Exception {
        System.out.println("start");
        Hashtable<String, String> left = new Hashtable<>(), right = new Hashtable<>();
        Thread other = new Thread(() -> left.equals(right));
        other.start();
        right.equals(left);
        other.join();
        System.out.println("ok");
    }
}
