// min-jdk: 8
// Older JDKs cache canonical paths by the clock, and class loading uses the same cache.

import java.io.File;

public class CanonicalPaths {
    static class Late {}

    public static void main(String[] args) throws Exception {
        String own = CanonicalPaths.class.getProtectionDomain().getCodeSource().getLocation().getPath();
        int length = 0;
        for (int i = 0; i < 400; i++) length += new File(own, i % 2 == 0 ? "." : "CanonicalPaths.class").getCanonicalPath().length();
        result(length + " " + new Late().hashCode() + " " + Late.class.hashCode() + " " + System.nanoTime());
    }

    /** Prints a line. The exception puts its hash in the JVM's own log, where the test looks for it. */
    static void result(Object value) {
        String line = "result " + value;
        System.out.println(line);
        try {
            throw new Exception("witness:" + line.hashCode() + ":");
        } catch (Exception expected) {
            // Thrown only to be logged.
        }
    }
}
