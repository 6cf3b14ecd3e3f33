/** Enters its methods in another order than it declares them, and some more than once. */
public class Greeter {
    static final StringBuilder LINE = new StringBuilder();

    static class Audience {
        String name() {
            return "world";
        }
    }

    static void flush() {
        System.out.println(LINE);
    }

    static void unused() {}

    static void append(String text) {
        LINE.append(text);
    }

    public static void main(String[] args) {
        String name = new Audience().name();
        append("Hello, ");
        append(name);
        flush();
    }
}
