/** Runs itself in a second JVM, which prints the options that it has inherited. */
public class StartsAChild {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            child();
            return;
        }
        String java = System.getProperty("java.home") + "/bin/java";
        String classPath = System.getProperty("java.class.path");
        System.exit(new ProcessBuilder(java, "-cp", classPath, "StartsAChild", "child").inheritIO().start().waitFor());
    }

    static void child() {
        for (String name : new String[] {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}) {
            if (System.getenv(name) != null) System.out.println(System.getenv(name));
        }
    }
}
