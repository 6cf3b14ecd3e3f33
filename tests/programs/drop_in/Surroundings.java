// exit: 42

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Scanner;

/** Prints what it can find out about its process, starting with the pid. */
public class Surroundings {
    public static void main(String[] args) throws IOException {
        System.out.println(new File("/proc/self").getCanonicalFile().getName());
        System.out.println("arguments " + Arrays.asList(args));
        System.out.println("input " + new Scanner(System.in).nextLine());
        System.out.println("class path " + System.getProperty("java.class.path"));
        System.out.println("launcher " + ClassLoader.getSystemResource("wiretap/launcher/Launcher.class"));
        System.out.println("variables " + System.getenv().keySet());
        for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
            if (line.matches("(Name|Umask|SigBlk|SigIgn|SigCgt):.*")) System.out.println(line);
        }
        for (String file : openFiles()) System.out.println("open " + file);
        System.err.println("to stderr");
        System.exit(42);
    }

    static List<String> openFiles() {
        List<String> files = new ArrayList<>();
        for (File link : new File("/proc/self/fd").listFiles()) {
            try {
                String file = Files.readSymbolicLink(link.toPath()).toString().replaceAll(":\\[\\d+]", "");
                // The compiler's threads look at the memory limit now and then, and the output's files differ.
                if (!file.matches("/(proc|sys)/.*") && !link.getName().matches("[12]")) files.add(file);
            } catch (IOException closed) {
                // This was the listing's own descriptor.
            }
        }
        Collections.sort(files);
        return files;
    }
}
