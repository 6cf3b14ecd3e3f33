import java.io.File;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** Ends in the way that its first argument names. */
public class Fates {
    static final List<Object> HOARD = new ArrayList<>();

    static void before() {}

    static void after() {}

    static void shell(String script) throws Exception {
        new ProcessBuilder("sh", "-c", script).start().waitFor();
    }

    /** Leaves a process in a session of its own, and writes its id and the JVM's to NAME.pids. */
    static void detach(String name) throws Exception {
        shell("setsid sleep 600 >/dev/null 2>&1 & echo $! $PPID >" + name + ".new; mv " + name + ".new " + name + ".pids");
    }

    public static void main(String[] args) throws Exception {
        before();
        switch (args[0]) {
            case "echo":
                System.out.println(new Scanner(System.in).nextLine() + " " + new File("").getAbsoluteFile().getName());
                break;
            case "throw":
                throw new IllegalStateException("on purpose");
            case "signal":
                shell("kill -" + args[1] + " $PPID");
                Thread.sleep(600_000);
                break;
            case "detach":
                detach(args[1]);
                break;
            case "wait":
                detach(args[1]);
                while (!new File("go").exists()) {
                    Thread.sleep(20);
                }
                break;
            case "heap":
                while (true) {
                    HOARD.add(new byte[1 << 30]);
                }
            case "native":
                HOARD.add(ByteBuffer.allocateDirect(200 << 20));
                Thread.sleep(600_000);
                break;
            default:
        }
        after();
    }
}
