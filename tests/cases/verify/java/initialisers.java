// Classes are initialised once, parents first, and only when used.
import org.sosy_lab.sv_benchmarks.Verifier;

class Parent {
    static {
        Main.trace = Main.trace * 10 + 1;
    }
}
class Child extends Parent {
    static {
        Main.trace = Main.trace * 10 + 2;
    }
    static void touch() {
    }
}
class Broken {
    static int zero;
    static int value = 1 / zero;
    static void touch() {
    }
}
class Main {
    static int trace;
    public static void main(String[] args) {
        boolean use = Verifier.nondetBoolean();
        if (use) Child.touch();
        if (use) Child.touch();
        assert trace == (use ? 12 : 0);
        try {
            Broken.touch();
            assert false;
        } catch (ExceptionInInitializerError e) {
            assert e.getCause() instanceof ArithmeticException;
        }
    }
}
