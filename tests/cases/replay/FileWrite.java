// min-jdk: 8
// Threads write to one file, which is then renamed and read back.

import java.io.FileWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;

public class FileWrite extends Scaffold {
    static void write(PrintWriter out, String who) {
        for (int i = 0; i < 400; i++) out.println(who + i);
    }

    public static void main(String[] args) throws Exception {
        Path draft = Paths.get("draft.txt");
        try (PrintWriter out = new PrintWriter(new FileWriter(draft.toFile()), true)) {
            out.println(System.nanoTime());
            together(() -> write(out, "a"), () -> write(out, "b"));
        }
        Path moved = Files.move(draft, Paths.get("final.txt"));
        List<String> lines = Files.readAllLines(moved);
        result(Files.exists(draft) + " " + lines.size() + " " + lines.hashCode());
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
