import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntSupplier;

/** Reaches methods in every way that there is. */
public class Routes {
    static class Order implements Comparator<String> {
        @Override
        public int compare(String left, String right) {
            return lengthOf(left) - lengthOf(right);
        }
    }

    static class Plugin {
        static final long LOADED = System.nanoTime();

        public Plugin() {}

        void start() {}
    }

    static class Saved implements Serializable {
        private static final long serialVersionUID = 1;

        private void readObject(ObjectInputStream in) {}
    }

    static class Worker extends Thread {
        @Override
        public void run() {}
    }

    static int lengthOf(String text) {
        return text.length();
    }

    static void reflected() {}

    static void handled() {}

    static int referred() {
        return 1;
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 1000; i++) lengthOf("direct");
        List<String> words = new ArrayList<>();
        words.add("a");
        words.add("bb");
        words.add("ccc");
        words.sort(new Order());
        Routes.class.getDeclaredMethod("reflected").invoke(null);
        MethodHandles.lookup().findStatic(Routes.class, "handled", MethodType.methodType(void.class)).invokeExact();
        IntSupplier reference = Routes::referred;
        reference.getAsInt();
        ((Plugin) Class.forName("Routes$Plugin").getConstructor().newInstance()).start();
        Class<?>[] interfaces = {Runnable.class};
        ((Runnable) Proxy.newProxyInstance(Routes.class.getClassLoader(), interfaces, (self, method, given) -> null)).run();

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(new Saved());
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        Thread worker = new Worker();
        worker.start();
        worker.join();
        System.out.println("done");
    }
}
