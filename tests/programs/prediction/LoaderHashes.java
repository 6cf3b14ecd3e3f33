// Prints a hash that follows from that of a class loader, and passes objects through the JDK's collections.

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
        }
    }
}
