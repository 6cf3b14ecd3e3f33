package launched;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.util.Arrays;

/** Prints what it can tell of how it was launched, and uses a class and a resource from another jar. */
public class Launched {
    public static void main(String[] args) throws Exception {
        System.out.println(Arrays.toString(args) + " " + System.getProperty("stamp") + " " + System.nanoTime());
        System.out.println(System.getProperty("java.class.path") + " " + System.getProperty("jdk.module.path"));
        System.out.println(System.getProperty("user.dir") + " " + new File(".").getCanonicalPath());
        System.out.println(Launched.class.getProtectionDomain().getCodeSource().getLocation());
        Class<?> library = Class.forName("library.Library");
        System.out.println(library.getConstructor().newInstance() + " " + library.getResource("note.txt"));
        try (BufferedReader note = new BufferedReader(new InputStreamReader(library.getResourceAsStream("note.txt"), "UTF-8"))) {
            System.out.println(note.readLine());
        }
    }
}
