// min-jdk: 11
// Orders that the JDK leaves open and that change from run to run, with no thread or clock in sight.

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

public class UnspecifiedOrders extends Scaffold {
    /** HotSpot sorts methods by the addresses of their names, and the JDK has already used some of these. */
    static class Subject {
        Subject() {}
        Subject(int a) {}
        Subject(String a) {}
        public void zebra() {}
        public void run() {}
        public void aardvark() {}
        public void get() {}
        public void quagga() {}
        public void close() {}
    }

    static List<String> names(Method[] methods) {
        List<String> names = new ArrayList<>();
        for (Method method : methods) names.add(method.getName());
        return names;
    }

    public static void main(String[] args) {
        result(names(Subject.class.getDeclaredMethods()));
        result(names(Subject.class.getMethods()));
        for (Constructor<?> constructor : Subject.class.getDeclaredConstructors()) result(constructor);
        result(Set.of("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"));
        result(Map.of(1, 'a', 2, 'b', 3, 'c', 4, 'd', 5, 'e', 6, 'f', 7, 'g'));
        result(new HashSet<>(List.of(TimeUnit.values())));
        result(new HashSet<>(List.of(String.class, Subject.class, int[].class, Set.class)));
        result(Thread.currentThread().hashCode() + " " + UnspecifiedOrders.class.getClassLoader().hashCode());
    }
}
