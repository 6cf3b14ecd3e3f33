import java.io.File;

/** Prints "ready", and lives until a file called "release" appears. */
public class Lingerer {
    static void announce() {
        System.out.println("ready");
    }

    static void released() {}

    public static void main(String[] args) throws InterruptedException {
        announce();
        while (!new File("release").exists()) Thread.sleep(10);
        released();
    }
}
