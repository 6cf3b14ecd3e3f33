// min-jdk: 8
// A variable that has changed by the time of the replay, and what the JVM says about its own heap and process.

import java.lang.management.ManagementFactory;

public class Environment {
    public static void main(String[] args) {
        result(System.getenv("CASE_TOKEN"));
        result(System.getenv().get("CASE_TOKEN"));
        Runtime runtime = Runtime.getRuntime();
        result(runtime.freeMemory() + " " + runtime.totalMemory() + " " + runtime.availableProcessors());
        result(ManagementFactory.getRuntimeMXBean().getUptime());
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
