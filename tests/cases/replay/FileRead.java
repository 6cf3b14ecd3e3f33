// min-jdk: 8
// input: data.txt
// One file through streams, channels and random access, with its size and modification time.

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.file.Files;

public class FileRead {
    public static void main(String[] args) throws Exception {
        File file = new File("data.txt");
        result(file.length() + " " + file.lastModified());
        try (BufferedReader in = new BufferedReader(new InputStreamReader(new FileInputStream(file), "UTF-8"))) {
            result(in.readLine());
        }
        result(Files.size(file.toPath()) + " " + Files.readAllLines(file.toPath()));
        try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
            in.seek(in.length() / 2);
            result(in.readLong());
        }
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
