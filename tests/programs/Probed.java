/** Each method that is named in a test does one kind of thing, with the values that are easiest to get wrong. */
public class Probed {
    static class Base {
        volatile long inherited;
    }

    static class Derived extends Base {}

    static double wide;
    char letter;
    float real;
    Object link;

    class Inner {
        Probed outer() {
            return Probed.this;
        }
    }

    void fields(Derived derived) {
        derived.inherited = Long.MIN_VALUE;
        wide = -0.0;
        letter = '\uffff';
        real = Float.intBitsToFloat(0xffc00123);
        link = derived;
        wide = derived.inherited + letter + (link == null ? 0 : wide);
    }

    static void elements() {
        byte[] bytes = {-128};
        long[] longs = {bytes[0], Long.MAX_VALUE};
        Object[][] grid = new Object[2][3];
        grid[1][2] = longs;
    }

    static int branches(int low, int high, Object some) {
        int n = 0;
        if (low == high) n++;
        if (low != high) n++;
        if (low < high) n++;
        if (low >= high) n++;
        if (low > high) n++;
        if (low <= high) n++;
        if (low < 0) n++;
        if (high <= 0) n++;
        if (some == null) n++;
        if (some != null) n++;
        if (some == (Object) "other") n++;
        switch (low) {
            case 1: return 0;
            default: return n;
        }
    }

    synchronized void monitors() throws InterruptedException {
        synchronized (this) {
            notifyAll();
            wait(1);
        }
        throw new IllegalStateException();
    }

    public static void main(String[] args) throws Exception {
        Probed probed = new Probed();
        probed.fields(new Derived());
        elements();
        branches(Integer.MIN_VALUE, Integer.MAX_VALUE, probed);
        probed.new Inner();
        try {
            probed.monitors();
        } catch (IllegalStateException expected) {
            System.out.println("done");
        }
    }
}
