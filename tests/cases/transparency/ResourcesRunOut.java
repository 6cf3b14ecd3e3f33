// min-jdk: 8
// java-options: -Xmx32m -Xss512k
// reaches: ResourcesRunOut.dive:()V
// reaches: ResourcesRunOut.firstCalledWithAFullHeap:()V
// never: ResourcesRunOut.unused:()V

/** A probe that needs stack or heap when there is none must not cost the program a finally block, or its life. */
public class ResourcesRunOut {
    static int depth;
    static int unwound;
    static Object[] hoard;

    static void dive() {
        int mine = depth;
        try {
            depth = mine + 1;
            dive();
        } finally {
            depth = mine;
            unwound++;
        }
    }

    static void overflow() {
        try {
            dive();
        } catch (StackOverflowError e) {
            System.out.println("overflowed, back at depth " + depth + ", unwound " + (unwound > 100));
        }
    }

    static void firstCalledWithAFullHeap() {
        hoard = null;
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        overflow();
        Thread other = new Thread(ResourcesRunOut::overflow);
        other.start();
        other.join();

        try {
            hoard = new Object[Integer.MAX_VALUE];
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
        try {
            while (true) hoard = new Object[] {hoard, new long[8192]};
        } catch (OutOfMemoryError e) {
            firstCalledWithAFullHeap();
            System.out.println("out of memory, and alive");
        }
        // A heap this small holds these only if the agent takes little of it.
        hoard = new Object[128];
        for (int i = 0; i < hoard.length; i++) hoard[i] = new byte[100_000];
        System.out.println("allocated " + hoard.length);
    }
}
