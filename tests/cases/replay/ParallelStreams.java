// min-jdk: 8
// Work stealing in the common pool decides the order of forEach and the answer of findAny.

import java.util.ArrayList;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

public class ParallelStreams extends Scaffold {
    public static void main(String[] args) throws Exception {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "3");
        ConcurrentLinkedQueue<Integer> order = new ConcurrentLinkedQueue<>();
        IntStream.range(0, 30_000).parallel().forEach(order::add);
        int any = IntStream.range(0, 30_000).parallel().filter(i -> i % 997 == 996).findAny().getAsInt();
        result(order.size() + " " + new ArrayList<>(order).hashCode() + " " + any);
    }
}
