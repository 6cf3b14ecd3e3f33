import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

public class Orders {
    static class Ranked {
        final int rank;
        final Log log = Log.opened();

        Ranked(int rank) { this.rank = rank; }
    }

    public static void sortedMap(String[] args) {
        Map<String, Log> logs = new TreeMap<>();
        Log late = Log.opened(), early = Log.opened();
        logs.put("z", late);
        logs.put("a", early);
        new ArrayList<>(logs.values()).get(0).close();
        late.close();
        early.write(1); // illegal-call
    }

    public static void sortedList(String[] args) {
        Ranked high = new Ranked(3), low = new Ranked(1), middle = new Ranked(2);
        List<Ranked> all = new ArrayList<>(Arrays.asList(high, low, middle));
        all.sort((a, b) -> Integer.compare(a.rank, b.rank));
        all.get(0).log.close();
        high.log.close();
        middle.log.close();
        low.log.write(1); // illegal-call
    }

    public static void reversedAndSwapped(String[] args) {
        Log first = Log.opened(), second = Log.opened(), third = Log.opened();
        List<Log> logs = new ArrayList<>();
        Collections.addAll(logs, first, second, third);
        Collections.reverse(logs);
        Collections.swap(logs, 0, 1);
        logs.get(0).close();
        first.close();
        third.close();
        second.close(); // illegal-call
    }

    public static void copies(String[] args) {
        Map<String, Log> logs = new HashMap<>();
        logs.put("a", Log.opened());
        Map<String, Log> copy = new LinkedHashMap<>(logs);
        logs.clear();
        new HashSet<>(copy.values()).forEach(Log::close);
        copy.get("a").write(1); // illegal-call
    }

    public static void blockingQueue(String[] args) throws InterruptedException {
        BlockingQueue<Log> logs = new LinkedBlockingQueue<>();
        Log first = Log.opened();
        logs.put(first);
        logs.put(Log.opened());
        logs.take().close();
        logs.take().close();
        first.close(); // illegal-call
    }

    public static void closedOnce(String[] args) {
        Resource resource = new Resource();
        AtomicBoolean isClosed = new AtomicBoolean();
        for (int i = 0; i < 2; i++) if (isClosed.compareAndSet(false, true)) resource.close();
    }

    public static void countedReferences(String[] args) {
        Resource resource = new Resource();
        AtomicInteger users = new AtomicInteger(1);
        users.incrementAndGet();
        if (users.decrementAndGet() == 0) resource.close();
        resource.use();
        if (users.decrementAndGet() == 0) resource.close();
        resource.use(); // illegal-call
    }

    public static void script(String[] args) {
        Log log = new Log();
        for (String word : "open, write, close, write".split(",")) {
            switch (word.trim()) {
                case "open": log.open(); break;
                case "close": log.close(); break;
                default: log.write(1); // illegal-call
            }
        }
    }

    public static void anUnknownStringAnswersAlike(String[] args) {
        String mode = System.getProperty("mode", "");
        Log log = mode.equals("log") ? Log.opened() : null;
        if (mode.equals("log")) log.close();
    }

    public static void aComputedStringIsAnotherObject(String[] args) {
        Resource resource = new Resource();
        if ("a b".substring(2) != "b") resource.close();
        resource.close(); // illegal-call
    }
}
