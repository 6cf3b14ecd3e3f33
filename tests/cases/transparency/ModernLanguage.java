// min-jdk: 21
// reaches: ModernLanguage.area:(LModernLanguage$Shape;)D
// reaches: ModernLanguage$Circle.<init>:(D)V
// reaches: ModernLanguage$Circle.toString:()Ljava/lang/String;
// never: ModernLanguage$Blob.<init>:()V

import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Cleaner;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** Records, sealed types, patterns, nests and hidden classes lean on attributes that a rewriter must carry along. */
public class ModernLanguage {
    private static int secret = 41;

    sealed interface Shape permits Circle, Pair, Blob {}

    record Circle(double radius) implements Shape {
        Circle {
            if (radius < 0) throw new IllegalArgumentException("radius " + radius);
        }
    }

    record Pair(Shape left, Shape right) implements Shape {}

    static final class Blob implements Shape {}

    public static class Template implements IntSupplier {
        private int calls;

        @Override
        public synchronized int getAsInt() {
            return ++calls + secret;
        }
    }

    static double area(Shape shape) {
        return switch (shape) {
            case null -> -1;
            case Circle(double radius) when radius == 0 -> 0;
            case Circle circle -> 3 * circle.radius() * circle.radius();
            case Pair(Shape left, Shape right) -> area(left) + area(right);
            case Blob blob -> Double.NaN;
        };
    }

    static IntSupplier hidden() throws Exception {
        try (InputStream in = ClassLoader.getSystemResourceAsStream("ModernLanguage$Template.class")) {
            var option = MethodHandles.Lookup.ClassOption.NESTMATE;
            Class<?> type = MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true, option).lookupClass();
            return (IntSupplier) type.getConstructor().newInstance();
        }
    }

    public static void main(String[] args) throws Exception {
        Shape pair = new Pair(new Circle(2), new Pair(new Circle(0), null));
        System.out.println(pair + " " + area(pair) + " " + pair.hashCode() + " " + new Circle(1).equals(new Circle(1)));
        System.out.println(List.of(Shape.class.getPermittedSubclasses()));
        System.out.println(Arrays.stream(Pair.class.getRecordComponents()).map(RecordComponent::getName).toList());
        // The try leaves a half-made Circle, and the switch around it makes javac spill the stack.
        System.out.println(new Circle(switch (args.length) {
            case 0 -> {
                try {
                    yield new Circle(-1).radius();
                } catch (IllegalArgumentException e) {
                    yield e.getMessage().length();
                }
            }
            default -> 0;
        }));
        IntSupplier hidden = hidden();
        secret++;
        System.out.println(hidden.getClass().isHidden() + " " + hidden.getAsInt() + " " + new Template().getAsInt());
        StackWalker.getInstance().forEach(System.out::println);

        CountDownLatch cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Circle(5), () -> {
            secret++;
            cleaned.countDown();
        });
        for (int i = 0; i < 100 && !cleaned.await(50, TimeUnit.MILLISECONDS); i++) System.gc();
        System.out.println("cleaned " + secret);
    }
}
