// min-jdk: 17
// reaches: HiddenClasses$Template.run:()V
// reaches: HiddenClasses$Template.locked:()I
// never: HiddenClasses$Template.unused:()V
// never: InjectedInvoker.invoke_V:(Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ResourceBundle;

/** The JVM defines a hidden class without calling the class file hook, and the class cannot name itself. */
public class HiddenClasses {
    static class Template implements Runnable {
        static int runs;

        static synchronized int locked() {
            return ++runs;
        }

        @Override
        public void run() {
            System.out.println(getClass().isHidden() + " " + locked());
        }

        void unused() {}
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes;
        try (InputStream in = HiddenClasses.class.getResourceAsStream("HiddenClasses$Template.class")) {
            bytes = in.readAllBytes();
        }
        for (int copy = 0; copy < 2; copy++) {
            Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            ((Runnable) hidden.getDeclaredConstructor().newInstance()).run();
        }
        // For a method that asks for its caller, the JDK defines a hidden class of its own beside this one.
        MethodHandles.lookup().findStatic(ResourceBundle.class, "clearCache", MethodType.methodType(void.class)).invoke();
    }
}
