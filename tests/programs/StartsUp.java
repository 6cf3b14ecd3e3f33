// Prints the hashes of classes that the JVM links as it starts, and calls a wrapped native method until it is compiled.

import java.io.File;
import java.io.FileInputStream;
import java.util.ArrayList;

public class StartsUp {
    public static void main(String[] args) {
        System.out.println(FileInputStream.class.hashCode() + " " + ArrayList.class.hashCode());
        long times = 0;
        for (int i = 0; i < 5000; i++) times += System.nanoTime();
        System.out.println(times + " " + new File(".").lastModified());
    }
}
