// min-jdk: 8
// input: -
// One thread reads standard input to its end while another consumes the lines.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

public class StandardInput {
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

    static void together(Task... tasks) throws InterruptedException {
        Thread[] threads = new Thread[tasks.length];
        for (int i = 0; i < tasks.length; i++) threads[i] = spawn(tasks[i]);
        for (Thread thread : threads) thread.join();
    }

    interface Task {
        void run() throws Exception;
    }

    static Thread spawn(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception | AssertionError e) {
                e.printStackTrace();
                System.exit(1);
            }
        });
        thread.start();
        return thread;
    }
}
