import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Copies the file `in` to `out`, and prints its length with the time. */
public class CopiesAFile {
    public static void main(String[] args) throws IOException {
        byte[] bytes = Files.readAllBytes(Paths.get("in"));
        Files.write(Paths.get("out"), bytes);
        System.out.println(bytes.length + " bytes at " + System.nanoTime());
    }
}
