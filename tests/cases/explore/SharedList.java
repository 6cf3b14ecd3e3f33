// expect: fails
// failure: assertion
// stopped-in: java.util.ArrayList
// Only a preemption inside ArrayList.add loses an element.

import java.util.ArrayList;
import java.util.List;

public class SharedList {
    public static void main(String[] args) throws Exception {
        System.out.println("start");
        List<String> names = new ArrayList<>(4);
        Thread other = new Thread(() -> names.add("a"));
        other.start();
        names.add("b");
        other.join();
        if (names.size() != 2) throw new AssertionError("an element was lost");
        System.out.println("ok");
    }
}
