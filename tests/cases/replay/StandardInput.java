// min-jdk: 8
// input: -
// One thread reads standard input to its end while another consumes the lines.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

public class StandardInput extends Scaffold {
    public static void main(String[] args) throws Exception {
        BlockingQueue<String> lines = new ArrayBlockingQueue<>(2);
        result("first byte " + System.in.read());
        together(() -> {
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            for (String line; (line = in.readLine()) != null; ) lines.put(">" + line);
            lines.put("end");
        }, () -> {
            for (String line; !(line = lines.take()).equals("end"); ) result(line);
        });
    }

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }
}
