// min-jdk: 17
// reaches: HiddenClasses$Template.run:()V
// reaches: HiddenClasses$Template.locked:()I
// never: HiddenClasses$Template.unused:()V

import java.io.InputStream;
import java.lang.invoke.MethodHandles;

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
    }
}
