// min-jdk: 8
// input: data.txt
// One file through streams, channels and random access, with its size and modification time.

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.file.Files;

public class FileRead extends Scaffold {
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
}
