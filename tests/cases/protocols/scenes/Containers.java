import java.util.*;

public class Containers {
    public static void list(String[] args) {
        List<Log> logs = new ArrayList<>();
        for (int i = 0; i < 3; i++) logs.add(new Log());
        logs.forEach(Log::open);
        logs.get(args.length).write(1);
        logs.remove(0).close();
        for (Log log : logs) log.close();
        logs.get(1).write(1); // illegal-call
    }

    public static void queue(String[] args) {
        Deque<Log> logs = new ArrayDeque<>(Arrays.asList(Log.opened(), Log.opened()));
        logs.push(new Log());
        logs.peek().open();
        while (!logs.isEmpty()) logs.poll().close();
    }

    public static void map(String[] args) {
        Map<String, Log> logs = new HashMap<>();
        logs.put("a", Log.opened());
        logs.computeIfAbsent("b", key -> Log.opened()).write(1);
        logs.forEach((key, log) -> log.write(key));
        logs.remove("a").close();
        logs.values().stream().forEach(Log::close);
    }

    public static void anyOrder(String[] args) {
        Set<Resource> set = new HashSet<>();
        Resource first = new Resource(), second = new Resource();
        set.add(first);
        set.add(second);
        set.add(first);
        for (Resource resource : set) resource.close();
    }

    public static void ofOtherThings(String[] args) {
        Log log = Log.opened();
        List<String> words = new ArrayList<>(Arrays.asList(args));
        words.sort((a, b) -> a.length() - b.length());
        words.forEach(word -> log.write(word));
        log.close();
    }

    public static void finishedOnesPileUp(String[] args) {
        List<Log> done = new ArrayList<>();
        for (String arg : args) {
            Log log = Log.opened();
            log.close();
            done.add(log);
        }
    }

    public static void notModelled(String[] args) {
        Map<String, Log> logs = new WeakHashMap<>();
        logs.put("a", Log.opened()); // unchecked
        logs.get("a").close(); // unchecked
    }
}
