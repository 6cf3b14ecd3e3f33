// min-jdk: 8
// exit: 143
// Signals land in the middle of a loop: two run a handler, and the last one starts the shutdown hook.

import java.io.File;
import sun.misc.Signal;

public class Signals extends Scaffold {
    static volatile long turns = System.nanoTime();
    static volatile int handled;

    public static void main(String[] args) throws Exception {
        Signal.handle(new Signal("ALRM"), signal -> {
            result(signal + " in " + Thread.currentThread().getName() + " at " + turns);
            handled++;
        });
        Signal.raise(new Signal("ALRM"));
        while (handled < 1) turns++;
        sendToSelf("ALRM");
        while (handled < 2) turns++;
        Runtime.getRuntime().addShutdownHook(new Thread(() -> result("hook at " + turns)));
        sendToSelf("TERM");
        while (true) {
            turns++;
            Thread.sleep(1);
        }
    }

    /** The shell signals no process but this one, and leaves a file that gives it away in a replay. */
    static void sendToSelf(String signal) throws Exception {
        String self = new File("/proc/self").getCanonicalFile().getName();
        String script = ": >\"$0\"; [ $PPID = $1 ] && kill -" + signal + " $1";
        new ProcessBuilder("sh", "-c", script, new File(signal).getAbsolutePath(), self).start();
    }
}
