// min-jdk: 8
// reaches: OwnSecurityManager$Late.greet:()V
// never: OwnSecurityManager.unused:()V

import java.security.Permission;

/** The JVM asks the manager about each class that traced code resolves, and the manager is traced code. */
public class OwnSecurityManager {
    static int depth;

    static void unused() {}

    static class Late {
        static void greet() {
            for (int i = 0; i < 2; i++) System.out.println("hello " + i);
        }
    }

    @SuppressWarnings("removal")
    static class Lenient extends SecurityManager {
        @Override
        public void checkPermission(Permission permission) {}

        @Override
        public void checkPackageAccess(String name) {
            depth++;
        }
    }

    @SuppressWarnings("removal")
    public static void main(String[] args) {
        try {
            System.setSecurityManager(new Lenient());
        } catch (UnsupportedOperationException unsupported) {
            System.out.println("unsupported");
        }
        Late.greet();
    }
}
