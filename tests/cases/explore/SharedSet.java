// expect: fails
// failure: assertion
// stopped-in: java.util.HashMap
// The preemption is in a HashMap behind a subclass of HashSet, after that has called back into the program.

import java.util.HashSet;

public class SharedSet {
    static class Keys extends HashSet<SharedSet> {}

    int code;

    @Override
    public int hashCode() {
        return ("key" + code).length();
    }

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        Keys keys = new Keys();
        SharedSet first = new SharedSet();
        Thread other = new Thread(() -> keys.add(first));
        other.start();
        keys.add(new SharedSet());
        other.join();
        if (!keys.contains(first)) throw new AssertionError("a key was lost");
        System.out.println("ok");
    }
}
