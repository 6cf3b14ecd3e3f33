import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntSupplier;

/** Makes a call of each kind. With an argument, its shape is a circle. */
public class Shapes {
    interface Shape {
        int area();
    }

    public static class Square implements Shape {
        @Override
        public int area() {
            return 4;
        }
    }

    static class Circle implements Shape {
        @Override
        public int area() {
            return 3;
        }
    }

    static class ByName implements Comparator<Object> {
        @Override
        public int compare(Object a, Object b) {
            return a.toString().compareTo(b.toString());
        }
    }

    static Shape last;
    Shape[] kept;

    static int measure(Shape shape) {
        return shape.area();
    }

    public static void main(String[] args) throws Exception {
        last = args.length == 0 ? new Square() : new Circle();
        new Shapes().kept = new Shape[] {last};
        measure(last);
        IntSupplier lambda = () -> 1;
        lambda.getAsInt();
        Arrays.sort(new Object[] {"b", "a"}, new ByName());
        Class<?> square = Class.forName("Shapes$Square");
        square.getMethod("area").invoke(square.getConstructor().newInstance());
    }
}
