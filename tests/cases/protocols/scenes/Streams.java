import java.util.*;
import java.util.stream.*;

public class Streams {
    private static List<Log> opened(int count) {
        return Stream.generate(Log::opened).limit(count).collect(Collectors.toList());
    }

    public static void collected(String[] args) {
        List<Log> logs = opened(3);
        logs.stream().peek(log -> log.write(1)).forEach(Log::close);
        logs.get(2).write(2); // illegal-call
    }

    public static void nothingRunsWithoutAnEnd(String[] args) {
        Resource resource = new Resource(); // unfinished
        Stream.of(resource).peek(Resource::close);
        resource.use();
    }

    public static void elementsGoThroughOneByOne(String[] args) {
        Log[] last = {null};
        opened(2).stream().peek(log -> last[0] = log).forEach(log -> last[0].close());
    }

    public static void aMatchStopsEarly(String[] args) {
        Resource first = new Resource();
        Resource second = new Resource(); // unfinished
        Stream.of(first, second).anyMatch(resource -> {
            resource.close();
            return true;
        });
    }

    public static void skipAndLimit(String[] args) {
        List<Log> logs = opened(4);
        logs.stream().skip(1).limit(2).forEach(Log::close);
        logs.get(0).close();
        logs.get(3).close();
        logs.get(1).close(); // illegal-call
    }

    public static void flattened(String[] args) {
        List<List<Log>> groups = Arrays.asList(opened(2), opened(1));
        groups.stream().flatMap(List::stream).forEach(Log::close);
    }

    public static void found(String[] args) {
        Log wanted = Log.opened(), other = Log.opened();
        Stream.concat(Stream.of(other), Stream.of(wanted)).filter(log -> log == wanted).findFirst().get().close();
        other.close();
        wanted.write(1); // illegal-call
    }

    public static void intoAMap(String[] args) {
        Map<String, Log> logs = Stream.of("a", "b").collect(Collectors.toMap(key -> key, key -> Log.opened()));
        logs.get("a").close();
        logs.get("b").close();
        logs.get("a").write(1); // illegal-call
    }

    public static void intoAnArray(String[] args) {
        Log[] logs = IntStream.rangeClosed(1, 2).mapToObj(i -> Log.opened()).toArray(Log[]::new);
        Arrays.stream(logs).forEach(Log::close);
        logs[1].close(); // illegal-call
    }

    public static void grouped(String[] args) {
        Map<Boolean, List<Log>> groups = opened(2).stream().collect(Collectors.groupingBy(log -> true));
        groups.get(true).forEach(Log::close);
    }

    public static void ofAnyLength(String[] args) {
        List<Log> logs = Arrays.stream(args).map(arg -> Log.opened()).collect(Collectors.toList());
        logs.stream().skip(1).limit(2).forEach(log -> log.write(1));
        logs.stream().findFirst().ifPresent(log -> log.write(2));
        logs.stream().forEach(Log::close);
    }

    public static void aStageWithNoStandIn(String[] args) {
        Log log = Log.opened();
        Arrays.stream(args).filter(arg -> !arg.isEmpty()).distinct().forEach(log::write);
        log.close();
    }

    public static void inParallel(String[] args) {
        opened(2).stream().parallel().forEach(Log::close); // unchecked
    }
}
