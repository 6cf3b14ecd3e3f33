package wiretap.launcher;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/**
 * The Java agent in wiretap.jar. It loads the native agent only to have that start the JVM anew, since JVMTI grants
 * some capabilities at load time alone. Lambdas are avoided: they are slow to start, and newer than Java 6.
 */
public final class Launcher {
    private static final int FAILED = 125;

    private Launcher() {}

    /** Returns only if this JVM has the native agent. As in the original, {@code options} is ignored. */
    public static void premain(String options, Instrumentation instrumentation) {
        try {
            // Under a replay, nothing more may be done here.
            if (hasNativeAgentStarted()) return;
            File jar = new File(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            allowNativeAccess(instrumentation);
            File library = LibraryCache.load(jar);
            if (relaunch(bytesOf(jar), bytesOf(library))) return;
        } catch (SecurityException denied) {
            System.err.println("wiretap: a security manager stops the jar, so use -agentpath: " + denied.getMessage());
        } catch (Throwable failure) {
            // Thrown on, this would make the JVM abort with a core dump.
            System.err.println("wiretap: " + (failure instanceof Refusal ? failure.getMessage() : failure));
        }
        Runtime.getRuntime().halt(FAILED);
    }

    /** Returns true if the JVM was given the native agent already, and false once it has said what went wrong. */
    private static native boolean relaunch(byte[] jar, byte[] library);

    private static boolean hasNativeAgentStarted() {
        try {
            Class.forName("java.lang.Wiretap", false, null);
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    private static byte[] bytesOf(File file) throws IOException {
        return file.getPath().getBytes(System.getProperty("sun.jnu.encoding", "UTF-8"));
    }

    /** From JDK 24 the JVM warns of native libraries, and an agent's manifest has no way to declare one. */
    private static void allowNativeAccess(Instrumentation instrumentation) {
        if (Double.parseDouble(System.getProperty("java.specification.version")) < 24) return;
        try {
            Method moduleOf = Class.class.getMethod("getModule");
            Class<?> module = moduleOf.getReturnType();
            Set<?> none = Collections.emptySet();
            Map<?, ?> nothing = Collections.emptyMap();
            Map<?, ?> opens =
                    Collections.singletonMap("java.lang", Collections.singleton(moduleOf.invoke(Launcher.class)));
            Instrumentation.class
                    .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
                    .invoke(instrumentation, moduleOf.invoke(Object.class), none, nothing, opens, none, nothing);
            Method allow = module.getDeclaredMethod("implAddEnableNativeAccessToAllUnnamed");
            allow.setAccessible(true);
            allow.invoke(null);
        } catch (Exception changed) {
            // A later JDK then gives its warning, which names the flag to add.
        }
    }
}
