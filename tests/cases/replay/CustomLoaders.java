// min-jdk: 8
// Classes, resources and services that exist only during the run: in a folder, in a jar, and in a file already open.

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

public class CustomLoaders extends Scaffold {
    static final String PLUGIN = "CustomLoaders$Plugin";
    static final String PART = "CustomLoaders$Part";
    static final String BYTES_AS_TEXT = "ISO-8859-1";

    public static class Plugin implements Supplier<String> {
        @Override
        public String get() {
            // The JVM asks the loader for Part here, in the middle of linking.
            return "edition-00000000".concat(new Part().toString());
        }
    }

    public static class Part {
        @Override
        public String toString() {
            return " edition-00000000";
        }
    }

    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory("plugins");
        for (int round = 0; round < 2; round++) {
            for (Map.Entry<String, byte[]> file : newEdition().entrySet()) {
                Files.createDirectories(folder.resolve(file.getKey()).getParent());
                Files.write(folder.resolve(file.getKey()), file.getValue());
            }
            use(folder);
        }
        Path jar = folder.resolve("plugin.jar");
        for (int round = 0; round < 2; round++) {
            try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
                for (Map.Entry<String, byte[]> file : newEdition().entrySet()) {
                    out.putNextEntry(new JarEntry(file.getKey()));
                    out.write(file.getValue());
                }
            }
            use(jar);
            Files.delete(jar);
        }
        try (RandomAccessFile pack = new RandomAccessFile(folder.resolve("pack").toFile(), "rw")) {
            result(run(new PackLoader(pack, newEdition())) + " " + pack.getFilePointer());
        }
        URL own = CustomLoaders.class.getResource(PART + ".class");
        result(own + " " + own.openConnection().getLastModified() + " " + CustomLoaders.class.getResource("missing"));
    }

    static void use(Path location) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {location.toUri().toURL()}, null);
                BufferedReader note = new BufferedReader(new InputStreamReader(loader.getResourceAsStream("note"), "UTF-8"))) {
            result(run(loader) + " " + note.readLine() + " " + Collections.list(loader.getResources("note")));
            for (Supplier<?> service : ServiceLoader.load(Supplier.class, loader)) result(service.get());
            failure(() -> loader.loadClass("Absent"));
        }
    }

    static Object run(ClassLoader loader) throws ReflectiveOperationException {
        return ((Supplier<?>) loader.loadClass(PLUGIN).getConstructor().newInstance()).get();
    }

    /** The plugin's files, with another constant in the classes each time. */
    static Map<String, byte[]> newEdition() throws IOException {
        String edition = "edition-" + Integer.toHexString(new Random().nextInt() | 1 << 31);
        Map<String, byte[]> files = new TreeMap<>();
        for (String name : new String[] {PLUGIN + ".class", PART + ".class"}) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream in = CustomLoaders.class.getResourceAsStream(name)) {
                for (int next; (next = in.read()) >= 0; ) bytes.write(next);
            }
            files.put(name, bytes.toString(BYTES_AS_TEXT).replace("edition-00000000", edition).getBytes(BYTES_AS_TEXT));
        }
        files.put("note", edition.getBytes("UTF-8"));
        files.put("META-INF/services/" + Supplier.class.getName(), PLUGIN.getBytes("UTF-8"));
        return files;
    }

    static class PackLoader extends ClassLoader {
        final RandomAccessFile pack;

        PackLoader(RandomAccessFile pack, Map<String, byte[]> files) throws IOException {
            super(null);
            this.pack = pack;
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                pack.writeUTF(file.getKey());
                pack.writeInt(file.getValue().length);
                pack.write(file.getValue());
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                pack.seek(0);
                while (!pack.readUTF().equals(name + ".class")) pack.skipBytes(pack.readInt());
                byte[] bytes = new byte[pack.readInt()];
                pack.readFully(bytes);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
