/** Throws through plain calls, and through super(), which no exception handler may cover. */
public class ThrowingCalls {
    static class Base {
        Base() {
            fail();
        }
    }

    static class Derived extends Base {}

    static void fail() {
        throw new IllegalStateException();
    }

    static void relay() {
        fail();
    }

    static void done() {}

    public static void main(String[] args) {
        try {
            relay();
        } catch (IllegalStateException expected) {
            // Only the way here matters.
        }
        try {
            new Derived();
        } catch (IllegalStateException expected) {
            done();
        }
    }
}
