// Opposite lock orders that a file keeps apart. A replay serves the file's existence, whether or not it was made.

import java.io.File;

public class FileOrdered {
    static int count;

    static void nest(Object outer, Object inner) {
        synchronized (outer) {
            count++;
            synchronized (inner) {
                count++;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Object a = new Object(), b = new Object();
        File done = new File("done");
        Thread maker = new Thread(() -> {
            nest(a, b);
            done.mkdir();
        });
        maker.start();
        while (!done.exists()) Thread.sleep(20);
        nest(b, a);
    }
}
