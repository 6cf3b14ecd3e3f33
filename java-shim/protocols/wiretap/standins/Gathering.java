package wiretap.standins;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collector;

/** The collectors that keep their elements. */
final class Gathering<C> implements Collector<Object, C, C> {
    private final Supplier<C> make;
    private final BiConsumer<C, Object> add;

    private Gathering(Supplier<C> make, BiConsumer<C, Object> add) {
        this.make = make;
        this.add = add;
    }

    static Gathering<Collection<Object>> Collectors_toCollection(Supplier<Collection<Object>> make) {
        return new Gathering<>(make, Collection::add);
    }

    static Gathering<Collection<Object>> Collectors_toList() { return Collectors_toCollection(ArrayList::new); }

    static Gathering<Collection<Object>> Collectors_toSet() { return Collectors_toCollection(HashSet::new); }

    static Gathering<Map<Object, Object>> Collectors_toMap(Function<Object, Object> key, Function<Object, Object> value) {
        return new Gathering<>(HashMap::new, (map, it) -> {
            if (map.putIfAbsent(key.apply(it), value.apply(it)) != null) throw new IllegalStateException();
        });
    }

    static Gathering<Map<Object, List<Object>>> Collectors_groupingBy(Function<Object, Object> key) {
        return new Gathering<>(HashMap::new, (map, it) -> map.computeIfAbsent(key.apply(it), k -> new ArrayList<>()).add(it));
    }

    @Override public Supplier<C> supplier() { return make; }

    @Override public BiConsumer<C, Object> accumulator() { return add; }

    @Override public Function<C, C> finisher() { return it -> it; }

    /** Only a parallel stream combines, and none is followed. */
    @Override public native BinaryOperator<C> combiner();

    @Override public Set<Characteristics> characteristics() { return Collections.emptySet(); }
}
