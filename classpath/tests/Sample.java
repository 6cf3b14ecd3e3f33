import java.io.IOException;
import java.util.function.IntSupplier;

@Sample.Note(value = "outer", numbers = {1, 2})
class Sample {
    @interface Note {
        String value();

        int[] numbers() default {};
    }

    interface Top {
        int SHARED = 7;

        default void greet() {}
    }

    interface Middle extends Top {
        @Override
        default void greet() {}
    }

    static class Absent {}

    static class Orphan extends Absent implements Top, Middle {}

    @Deprecated
    static IntSupplier pick(int key, String text) throws IOException {
        key += 1000;
        switch (key) {
            case -5:
            case 900:
                return text::length;
            default:
                return null;
        }
    }
}
