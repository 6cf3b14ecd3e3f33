// min-jdk: 8
// reaches: LoaderSeesNoStrangers$Guest.run:()V
// reaches: LoaderSeesNoStrangers$Left.<init>:()V
// reaches: LoaderSeesNoStrangers.loadClass:(Ljava/lang/String;Z)Ljava/lang/Class;
// never: LoaderSeesNoStrangers$Absent.touch:()V

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * A loader that prints every name it is asked for. It must hear of no class of the agent's, and of
 * none that only the rewriter or a new exception handler would need.
 */
public class LoaderSeesNoStrangers extends ClassLoader {
    public static class Left {
        int count;
    }

    public static class Absent {
        static int count;

        static void touch() {}
    }

    public static class Guest implements Runnable {
        static volatile boolean never;
        Absent absent;

        synchronized void visit(Left left) {
            left.count++;
        }

        @Override
        public void run() {
            Left left = new Left();
            synchronized (left) {
                visit(left);
            }
            if (never || absent != null) {
                Absent.count++;
                Absent.touch();
            }
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        System.out.println("asked for " + name);
        if (!name.startsWith("LoaderSeesNoStrangers$")) return super.loadClass(name, resolve);
        try (InputStream in = getSystemResourceAsStream(name + ".class")) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (int b; (b = in.read()) >= 0; ) bytes.write(b);
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?> guest = new LoaderSeesNoStrangers().loadClass("LoaderSeesNoStrangers$Guest");
        ((Runnable) guest.getConstructor().newInstance()).run();
        System.out.println("done");
    }
}
