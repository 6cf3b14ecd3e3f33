package wiretap.standins;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collector;
import java.util.stream.Stream;

/** A sequential {@code Stream} or {@code IntStream}. It runs callbacks in the order that the JDK does. */
final class Pipe {
    /** Offers each element to a sink until that returns true, and tells whether it did. */
    private final Predicate<Predicate<Object>> source;

    /** Whether the size is known without running anything. */
    private final boolean isSized;

    private Pipe(boolean isSized, Predicate<Predicate<Object>> source) {
        this.isSized = isSized;
        this.source = source;
    }

    static Pipe Collection_stream(Collection<Object> elements) {
        return new Pipe(true, sink -> {
            for (Object element : elements) if (sink.test(element)) return true;
            return false;
        });
    }

    static Pipe Arrays_stream(Object[] elements) {
        return new Pipe(true, sink -> {
            for (Object element : elements) if (sink.test(element)) return true;
            return false;
        });
    }

    static Pipe Arrays_stream(int[] elements) {
        return new Pipe(true, sink -> {
            for (int element : elements) if (sink.test(element)) return true;
            return false;
        });
    }

    static Pipe Stream_of(Object[] elements) { return Arrays_stream(elements); }

    static Pipe Stream_of(Object element) { return new Pipe(true, sink -> sink.test(element)); }

    static Pipe Stream_empty() { return new Pipe(true, sink -> false); }

    static Pipe Stream_generate(Supplier<Object> next) {
        return new Pipe(false, sink -> {
            while (true) if (sink.test(next.get())) return true;
        });
    }

    static Pipe Stream_concat(Pipe first, Pipe second) {
        return new Pipe(first.isSized && second.isSized, sink -> first.source.test(sink) || second.source.test(sink));
    }

    static Pipe IntStream_of(int[] elements) { return Arrays_stream(elements); }

    static Pipe IntStream_range(int from, int to) {
        return new Pipe(true, sink -> {
            for (int i = from; i < to; i++) if (sink.test(i)) return true;
            return false;
        });
    }

    static Pipe IntStream_rangeClosed(int from, int to) {
        return new Pipe(true, sink -> {
            for (int i = from; i <= to; i++) if (sink.test(i)) return true;
            return false;
        });
    }

    static Pipe Stream_map(Pipe in, Function<Object, Object> function) {
        return new Pipe(in.isSized, sink -> in.source.test(it -> sink.test(function.apply(it))));
    }

    static Pipe Stream_mapToInt(Pipe in, ToIntFunction<Object> function) {
        return Stream_map(in, function::applyAsInt);
    }

    static Pipe Stream_peek(Pipe in, Consumer<Object> action) {
        return Stream_map(in, it -> {
            action.accept(it);
            return it;
        });
    }

    static Pipe Stream_filter(Pipe in, Predicate<Object> test) {
        return new Pipe(false, sink -> in.source.test(it -> test.test(it) && sink.test(it)));
    }

    static Pipe Stream_flatMap(Pipe in, Function<Object, Stream<Object>> function) {
        return new Pipe(false, sink -> in.source.test(it -> {
            Stream<Object> inner = function.apply(it);
            return inner != null && inner.anyMatch(sink);
        }));
    }

    static Pipe Stream_skip(Pipe in, long count) {
        return new Pipe(in.isSized, sink -> {
            long[] skipped = {0};
            return in.source.test(it -> {
                if (skipped[0] >= count) return sink.test(it);
                skipped[0]++;
                return false;
            });
        });
    }

    static Pipe Stream_limit(Pipe in, long count) {
        return new Pipe(in.isSized, sink -> {
            long[] taken = {0};
            boolean[] isStopped = {false};
            if (count > 0) in.source.test(it -> (isStopped[0] = sink.test(it)) || ++taken[0] >= count);
            return isStopped[0];
        });
    }

    static Pipe Stream_sorted(Pipe in) { return Stream_sorted(in, null); }

    static Pipe Stream_sorted(Pipe in, Comparator<Object> order) {
        return new Pipe(in.isSized, sink -> {
            List<Object> elements = gather(in);
            elements.sort(order);
            return Collection_stream(elements).source.test(sink);
        });
    }

    static Pipe IntStream_boxed(Pipe in) { return new Pipe(in.isSized, in.source); }

    static Pipe IntStream_map(Pipe in, IntUnaryOperator function) {
        return Stream_map(in, it -> function.applyAsInt((Integer) it));
    }

    static Pipe IntStream_mapToObj(Pipe in, IntFunction<Object> function) {
        return Stream_map(in, it -> function.apply((Integer) it));
    }

    static Pipe IntStream_filter(Pipe in, IntPredicate test) {
        return Stream_filter(in, it -> test.test((Integer) it));
    }

    static void Stream_forEach(Pipe in, Consumer<Object> action) {
        in.source.test(it -> {
            action.accept(it);
            return false;
        });
    }

    static void Stream_forEachOrdered(Pipe in, Consumer<Object> action) { Stream_forEach(in, action); }

    static boolean Stream_anyMatch(Pipe in, Predicate<Object> test) { return in.source.test(test); }

    static boolean Stream_noneMatch(Pipe in, Predicate<Object> test) { return !in.source.test(test); }

    static boolean Stream_allMatch(Pipe in, Predicate<Object> test) { return !in.source.test(it -> !test.test(it)); }

    static Optional<Object> Stream_findFirst(Pipe in) {
        Object[] first = {null};
        boolean isFound = in.source.test(it -> {
            first[0] = it;
            return true;
        });
        return isFound ? Optional.of(first[0]) : Optional.empty();
    }

    static Optional<Object> Stream_findAny(Pipe in) { return Stream_findFirst(in); }

    static long Stream_count(Pipe in) {
        // From JDK 9 on, a count that is known beforehand may skip the callbacks. The check takes both branches.
        if (in.isSized && Math.random() < 0.5) return System.nanoTime();
        long[] count = {0};
        Stream_forEach(in, it -> count[0]++);
        return count[0];
    }

    static Object Stream_reduce(Pipe in, Object start, BinaryOperator<Object> combine) {
        Object[] result = {start};
        Stream_forEach(in, it -> result[0] = combine.apply(result[0], it));
        return result[0];
    }

    static Object Stream_collect(Pipe in, Collector<Object, Object, Object> collector) {
        Object container = collector.supplier().get();
        BiConsumer<Object, Object> add = collector.accumulator();
        Stream_forEach(in, it -> add.accept(container, it));
        return collector.finisher().apply(container);
    }

    static List<Object> Stream_toList(Pipe in) { return Collections.unmodifiableList(gather(in)); }

    static Object[] Stream_toArray(Pipe in, IntFunction<Object[]> allocate) {
        List<Object> elements = gather(in);
        return elements.toArray(allocate.apply(elements.size()));
    }

    static void IntStream_forEach(Pipe in, IntConsumer action) { Stream_forEach(in, it -> action.accept((Integer) it)); }

    static int IntStream_sum(Pipe in) {
        int[] sum = {0};
        IntStream_forEach(in, it -> sum[0] += it);
        return sum[0];
    }

    private static List<Object> gather(Pipe in) {
        List<Object> elements = new ArrayList<>();
        Stream_forEach(in, elements::add);
        return elements;
    }
}
