// expect: fails
// failure: assertion
// One update is lost, among thousands of instructions that are harmless.

import java.util.concurrent.atomic.AtomicInteger;

public class Haystack {
    static final AtomicInteger steps = new AtomicInteger();
    static int finished;

    static void a() { steps.get(); steps.get(); steps.get(); steps.get(); steps.get(); steps.get(); steps.get(); steps.get(); }
    static void b() { a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); a(); }
    static void c() { b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); b(); }

    static void work() {
        c();
        finished++;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        Thread other = new Thread(Haystack::work);
        other.start();
        work();
        other.join();
        if (finished != 2) throw new AssertionError("an update was lost");
        System.out.println("ok");
    }
}
