// Prints the JVM's build, and then loads a class in a thread of its own. A comment marks where.

public class LateLoad {
    static class Late {
        static String edition() {
            return "first edition";
        }
    }

    public static void main(String[] args) {
        System.out.println(System.getProperty("java.vm.version"));
        new Thread(() -> {
            System.out.println(Late.edition()); // loads: latecomer
        }, "latecomer").start();
    }
}
