package stamper;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** An agent that sets a property, and rewrites a constant of the library as it is loaded. */
public class Stamper implements ClassFileTransformer {
    public static void premain(String options, Instrumentation instrumentation) {
        System.setProperty("stamp", options + System.nanoTime());
        instrumentation.addTransformer(new Stamper());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"library/Library".equals(name)) return null;
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace("library ", "stamped ").getBytes(StandardCharsets.ISO_8859_1);
    }
}
