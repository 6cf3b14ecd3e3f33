// min-jdk: 8
// Older JDKs cache canonical paths by the clock, and class loading uses the same cache.

import java.io.File;

public class CanonicalPaths extends Scaffold {
    static class Late {}

    public static void main(String[] args) throws Exception {
        String own = CanonicalPaths.class.getProtectionDomain().getCodeSource().getLocation().getPath();
        int length = 0;
        for (int i = 0; i < 400; i++) length += new File(own, i % 2 == 0 ? "." : "CanonicalPaths.class").getCanonicalPath().length();
        result(length + " " + new Late().hashCode() + " " + Late.class.hashCode() + " " + System.nanoTime());
    }
}
