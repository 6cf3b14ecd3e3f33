package wiretap.standins;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Methods of collections and atomic variables that only one thread has, in terms of those that have models. */
final class Operations {
    private Operations() { }

    static boolean Collection_addAll(Collection<Object> to, Collection<Object> from) {
        boolean hasChanged = false;
        for (Object element : from) hasChanged |= to.add(element);
        return hasChanged;
    }

    static boolean Collections_addAll(Collection<Object> to, Object[] from) {
        boolean hasChanged = false;
        for (Object element : from) hasChanged |= to.add(element);
        return hasChanged;
    }

    static void Map_putAll(Map<Object, Object> to, Map<Object, Object> from) {
        for (Map.Entry<Object, Object> entry : from.entrySet()) to.put(entry.getKey(), entry.getValue());
    }

    static Object[] Collection_toArray(Collection<Object> from) { return Collection_toArray(from, new Object[0]); }

    static Object[] Collection_toArray(Collection<Object> from, Object[] offered) {
        Object[] to = offered.length < from.size() ? new Object[from.size()] : offered;
        int next = 0;
        for (Object element : from) to[next++] = element;
        if (next < to.length) to[next] = null;
        return to;
    }

    static void Arrays_setAll(Object[] array, IntFunction<Object> make) {
        for (int i = 0; i < array.length; i++) array[i] = make.apply(i);
    }

    static void List_replaceAll(List<Object> list, UnaryOperator<Object> function) {
        for (int i = 0; i < list.size(); i++) list.set(i, function.apply(list.get(i)));
    }

    static void Collections_swap(List<Object> list, int i, int j) { list.set(i, list.set(j, list.get(i))); }

    static void Collections_reverse(List<Object> list) {
        for (int i = 0, j = list.size() - 1; i < j; i++, j--) Collections_swap(list, i, j);
    }

    static void Collections_sort(List<Object> list) { list.sort(null); }

    static void Collections_sort(List<Object> list, Comparator<Object> order) { list.sort(order); }

    /** Makes the comparisons that the JDK makes for a short list: it finds the first run, and inserts the rest. */
    static void List_sort(List<Object> list, Comparator<Object> given) {
        int size = list.size(), run = 2;
        if (size < 2) return;
        Comparator<Object> order = given != null ? given : Comparator_naturalOrder();
        boolean descends = order.compare(list.get(1), list.get(0)) < 0;
        while (run < size && order.compare(list.get(run), list.get(run - 1)) < 0 == descends) run++;
        for (int i = 0, j = run - 1; descends && i < j; i++, j--) Collections_swap(list, i, j);
        for (; run < size; run++) {
            int low = 0, high = run;
            while (low < high) {
                int middle = (low + high) / 2;
                if (order.compare(list.get(run), list.get(middle)) < 0) high = middle;
                else low = middle + 1;
            }
            list.add(low, list.remove(run));
        }
    }

    @SuppressWarnings("unchecked")
    static Comparator<Object> Comparator_naturalOrder() { return (a, b) -> ((Comparable<Object>) a).compareTo(b); }

    static Comparator<Object> Comparator_reverseOrder() { return Comparator_reversed(Comparator_naturalOrder()); }

    static Comparator<Object> Comparator_reversed(Comparator<Object> order) { return (a, b) -> order.compare(b, a); }

    static int AtomicInteger_addAndGet(AtomicInteger cell, int delta) {
        cell.set(cell.get() + delta);
        return cell.get();
    }

    static int AtomicInteger_incrementAndGet(AtomicInteger cell) { return AtomicInteger_addAndGet(cell, 1); }

    static int AtomicInteger_decrementAndGet(AtomicInteger cell) { return AtomicInteger_addAndGet(cell, -1); }

    static int AtomicInteger_getAndIncrement(AtomicInteger cell) { return AtomicInteger_addAndGet(cell, 1) - 1; }

    static int AtomicInteger_getAndDecrement(AtomicInteger cell) { return AtomicInteger_addAndGet(cell, -1) + 1; }

    static boolean AtomicBoolean_getAndSet(AtomicBoolean cell, boolean value) {
        boolean old = cell.get();
        cell.set(value);
        return old;
    }

    static boolean AtomicBoolean_compareAndSet(AtomicBoolean cell, boolean expected, boolean value) {
        if (cell.get() != expected) return false;
        cell.set(value);
        return true;
    }

    static Object AtomicReference_getAndSet(AtomicReference<Object> cell, Object value) {
        Object old = cell.get();
        cell.set(value);
        return old;
    }

    static boolean AtomicReference_compareAndSet(AtomicReference<Object> cell, Object expected, Object value) {
        if (cell.get() != expected) return false;
        cell.set(value);
        return true;
    }
}
