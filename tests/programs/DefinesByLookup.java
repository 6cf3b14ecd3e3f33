import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Defines a class with code and one without, by way of a lookup. */
public class DefinesByLookup {
    interface Bare {}

    static class Coded {}

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"Bare", "Coded"}) {
            URL file = DefinesByLookup.class.getResource("DefinesByLookup$" + name + ".class");
            byte[] bytes = Files.readAllBytes(Paths.get(file.toURI()));
            MethodHandles.Lookup.class.getMethod("defineClass", byte[].class).invoke(MethodHandles.lookup(), bytes);
        }
    }
}
