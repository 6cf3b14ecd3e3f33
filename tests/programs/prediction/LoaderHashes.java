// Prints hashes of classes, of its own loader and from the JVM's archive, and passes objects through the JDK's collections.

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

public class LoaderHashes {
    static boolean keep(List<Object> kept, long unused, Object item) {
        return kept.add(item);
    }

    public static void main(String[] args) throws Exception {
        URL[] path = {LoaderHashes.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            List<Object> kept = new ArrayList<>();
            keep(kept, 0, loader.loadClass("LoaderHashes"));
            kept.addAll(kept);
            kept.add(1, path);
            System.out.println(kept.get(0).hashCode() + " " + path.clone().length);
            System.out.println(java.util.Date.class.hashCode() + " " + java.util.TreeMap.class.hashCode());
        }
    }
}
