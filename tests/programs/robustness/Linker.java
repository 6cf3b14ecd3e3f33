import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** Lists the classes of the JDK or of some jars, or has the JVM link, and so verify, those of such a list. */
public class Linker {
    private static final Set<String> FOUND = new TreeSet<>();

    public static void main(String[] args) throws IOException {
        if (args[0].equals("link")) {
            link(Files.readAllLines(Paths.get(args[1])));
            return;
        }
        if (args[0].equals("jdk")) listJdk();
        else listJars(Arrays.asList(args).subList(1, args.length));
        System.out.println(String.join("\n", FOUND));
    }

    /** Prints each class that fails, with the kind of failure. */
    static void link(List<String> names) {
        for (String name : names) {
            try {
                // Reflection links a class without initialising it.
                load(name).getFields();
            } catch (ClassNotFoundException | LinkageError | SecurityException failure) {
                System.out.println(name + " " + failure.getClass().getSimpleName());
            }
        }
    }

    /** Jython's jar has its modules' classes in a folder that is no part of their names. */
    static Class<?> load(String name) throws ClassNotFoundException {
        if (!name.startsWith("Lib.")) return Class.forName(name, false, Linker.class.getClassLoader());
        return new ClassLoader() {
            Class<?> define() throws ClassNotFoundException {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                    byte[] piece = new byte[1 << 16];
                    for (int length; (length = in.read(piece)) > 0; ) bytes.write(piece, 0, length);
                } catch (IOException unreadable) {
                    throw new ClassNotFoundException(name, unreadable);
                }
                return defineClass(null, bytes.toByteArray(), 0, bytes.size());
            }
        }.define();
    }

    static void listJdk() throws IOException {
        String bootJars = System.getProperty("sun.boot.class.path");
        if (bootJars == null) {
            try (Stream<Path> files = Files.walk(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"))) {
                files.forEach(file -> add(file.toString().replaceFirst("/modules/[^/]*/", "")));
            }
            return;
        }
        List<String> jars = new ArrayList<>(Arrays.asList(bootJars.split(File.pathSeparator)));
        for (File jar : new File(System.getProperty("java.home"), "lib/ext").listFiles()) jars.add(jar.getPath());
        jars.removeIf(jar -> !jar.endsWith(".jar") || !new File(jar).exists());
        listJars(jars);
    }

    static void listJars(List<String> jars) throws IOException {
        for (String jar : jars) {
            try (ZipFile zip = new ZipFile(jar)) {
                zip.stream().forEach(entry -> add(entry.getName()));
            }
        }
    }

    static void add(String file) {
        if (file.endsWith(".class") && !file.startsWith("META-INF/") && !file.endsWith("module-info.class")) {
            FOUND.add(file.substring(0, file.length() - ".class".length()).replace('/', '.'));
        }
    }
}

/** The tests spoil this class's one method, to see that the verifier is awake. */
class Control {
    static int answer() {
        return 0x7e57;
    }
}
