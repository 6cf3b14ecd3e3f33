import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Has the JVM verify or run rewritten classes, and is the target of their probes. */
public class Harness {
    static int escapes;

    public static void hit() {}

    public static void see(Object object) {}

    public static void escape() {
        escapes++;
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("verify")) verify(args[1], args[2]);
        else run(args[1]);
    }

    /** Prints each class that links only without its probes, and then how many link with them. */
    static void verify(String rewrittenJar, String originalJar) throws Exception {
        ClassLoader rewritten = loader(rewrittenJar), original = loader(originalJar);
        int linked = 0;
        try (ZipFile jar = new ZipFile(rewrittenJar)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName().replaceAll("\\.class$", "").replace('/', '.');
                Throwable fault = link(name, rewritten);
                if (fault == null) linked++;
                else if (isRejection(fault) && !isRejection(link(name, original))) System.out.println(fault);
            }
        }
        System.out.println(linked);
    }

    /** Prints what Sample.run returns or throws for 0, 1 and 2, and then how often escape() ran. */
    static void run(String jar) throws Exception {
        Method run = loader(jar).loadClass("Sample").getMethod("run", int.class);
        for (int argument = 0; argument < 3; argument++) {
            try {
                System.out.print(run.invoke(null, argument) + " ");
            } catch (InvocationTargetException e) {
                Throwable cause = e.getCause();
                int line = cause.getStackTrace()[0].getLineNumber();
                System.out.print(cause.getClass().getSimpleName() + (line < 0 ? "" : ":" + line) + " ");
            }
        }
        System.out.println("escapes=" + escapes);
    }

    static boolean isRejection(Throwable fault) {
        return fault instanceof VerifyError || fault instanceof ClassFormatError;
    }

    static Throwable link(String name, ClassLoader loader) {
        try {
            // Reflection links a class, and so verifies it, without initialising it.
            Class.forName(name, false, loader).getDeclaredConstructors();
            return null;
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            return e;
        }
    }

    /** Prefers the jar's classes to those of the same name in the JDK. */
    static ClassLoader loader(String jar) throws Exception {
        return new URLClassLoader(new URL[] {new File(jar).toURI().toURL()}) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                boolean ours = findResource(name.replace('.', '/') + ".class") != null;
                return ours ? findClass(name) : super.loadClass(name, resolve);
            }
        };
    }
}
