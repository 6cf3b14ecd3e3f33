/** What the cases share. This text is appended to each case that extends it, so it can import nothing. */
abstract class Scaffold {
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

    /** Runs the second task well after the first has begun, with no order between them. */
    static void apart(long millis, Task first, Task second) throws InterruptedException {
        Thread one = spawn(first);
        Thread other = spawn(() -> {
            Thread.sleep(millis);
            second.run();
        });
        one.join();
        other.join();
    }

    static void apart(Task first, Task second) throws InterruptedException {
        apart(25, first, second);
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

    /** Prints the exception that a task has to throw. */
    static void failure(Task task) {
        try {
            task.run();
        } catch (Exception expected) {
            result(expected);
            return;
        }
        throw new AssertionError("nothing was thrown");
    }
}
