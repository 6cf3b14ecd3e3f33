import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Opening a named pipe blocks, as opening a file is not expected to, until the other thread opens it too. */
public class OpensAFifo {
    public static void main(String[] args) throws Exception {
        Thread writer = new Thread(() -> {
            try (FileOutputStream out = new FileOutputStream("fifo")) {
                out.write(42);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        writer.start();
        try (FileInputStream in = new FileInputStream("fifo")) {
            System.out.println(in.read());
        }
        writer.join();
    }
}
