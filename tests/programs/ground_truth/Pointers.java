import java.util.ArrayList;
import java.util.List;

/** Objects of one class come from several sites, and are passed around. */
public class Pointers {
    static Object last;

    static class Base {
        Object held;

        Base(Object held) {
            this.held = held;
        }
    }

    static class Box extends Base {
        Box(Object held) {
            super(new StringBuilder(String.valueOf(held != null)));
        }

        synchronized Object swap(long unused, Object other) {
            Object old = held;
            held = other;
            return old;
        }
    }

    class Inner {
        Pointers outer() {
            return Pointers.this;
        }
    }

    static <T extends Comparable<T>> List<T> generic(T only) {
        List<T> list = new ArrayList<>();
        list.add(only);
        return list;
    }

    public static void main(String[] args) {
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            Box first = new Box(null);
            Box second = new Box(first);
            if (round == 0) System.gc();
            first.swap(0, second);
            Object[] array = {second, "constant"};
            last = array;
        }
        new Pointers().new Inner().outer();
        System.out.println(generic("done"));
    }
}
