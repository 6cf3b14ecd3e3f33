// min-jdk: 8
// input: data.txt
// A zip file that is written, read, changed through the zip file system and read again. JDK 8 reads it in native code.

import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

public class Archives extends Scaffold {
    public static void main(String[] args) throws Exception {
        Path input = Paths.get("data.txt");
        List<String> names = Files.readAllLines(input);
        File archive = new File("archive.zip");
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(archive))) {
            out.setComment(names.get(0));
            for (String name : names) {
                out.putNextEntry(new ZipEntry(name));
                out.write((System.nanoTime() + "\n").getBytes("UTF-8"));
            }
        }
        list(archive);
        try (FileSystem zip = FileSystems.newFileSystem(archive.toPath(), (ClassLoader) null)) {
            result(Files.readAllLines(zip.getPath(names.get(1))));
            Files.delete(zip.getPath(names.get(0)));
            result(Files.size(Files.copy(input, zip.getPath("added"))));
        }
        list(archive);
        failure(() -> new ZipFile(input.toFile()).close());
        failure(() -> new ZipFile(names.get(0)).close());
        try (ZipFile zip = new ZipFile(archive, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE)) {
            result(archive.exists() + " " + zip.getEntry("added").getCrc());
        }
    }

    static void list(File archive) throws IOException {
        try (ZipFile zip = new ZipFile(archive)) {
            result(archive.length() + " " + zip.size() + " " + zip.getComment());
            for (ZipEntry entry : Collections.list(zip.entries())) {
                try (BufferedReader in = new BufferedReader(new InputStreamReader(zip.getInputStream(entry), "UTF-8"))) {
                    result(entry + " " + entry.getTime() + " " + entry.getCompressedSize() + " " + in.readLine());
                }
            }
        }
    }
}
