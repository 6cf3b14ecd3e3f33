import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** More objects than can be followed one by one. */
public class Crowds {
    private static Log[] array(String[] args) {
        Log[] logs = new Log[args.length + 20];
        for (int i = 0; i < logs.length; i++) logs[i] = Log.opened();
        return logs;
    }

    private static List<Log> list(String[] args) {
        List<Log> logs = new ArrayList<>();
        for (int i = 0; i < args.length + 20; i++) logs.add(Log.opened());
        return logs;
    }

    public static void sweptBothWays(String[] args) {
        Log[] logs = array(args);
        for (String arg : args) {
            for (Log log : logs) log.write(arg);
        }
        logs[args.length].write(1);
        for (int i = logs.length - 1; i >= 0; i--) logs[i].close();
    }

    public static void sweptAfterClosing(String[] args) {
        List<Log> logs = list(args);
        for (int i = 0; i < logs.size(); i++) logs.get(i).write(i);
        logs.stream().forEach(Log::close);
        for (Log log : logs) log.write(1); // illegal-call
    }

    public static void drained(String[] args) {
        Deque<Log> logs = new ArrayDeque<>();
        for (int i = 0; i < args.length + 20; i++) logs.push(Log.opened());
        while (!logs.isEmpty()) logs.poll().close();
    }

    public static void lastOneForgotten(String[] args) {
        Log[] logs = new Log[args.length + 20];
        for (int i = 0; i < logs.length; i++) (logs[i] = new Log()).open(); // unfinished
        for (int i = 0; i < logs.length - 1; i++) logs[i].close();
    }

    public static void aThousandInRounds(String[] args) {
        Log[] logs = new Log[1000];
        for (int i = 0; i < 1000; i++) logs[i] = Log.opened();
        for (int round = 0; round < 10; round++) {
            for (Log log : logs) log.write(round);
        }
        for (Log log : logs) log.close();
    }

    public static void oneHeldTwice(String[] args) {
        List<Log> logs = new ArrayList<>();
        for (int i = 0; i < args.length + 20; i++) logs.add(new Log()); // unfinished
        logs.add(logs.get(11)); // unchecked
        for (Log log : logs) log.open(); // illegal-call, unchecked
    }

    public static void oneAddedOverAndOver(String[] args) {
        Resource resource = new Resource(); // static unfinished
        List<Resource> resources = new ArrayList<>();
        for (int i = 0; i < args.length + 300; i++) resources.add(resource); // unchecked
        resources.get(299).close(); // static illegal-call, unchecked
        resources.forEach(Resource::use); // illegal-call, unchecked
    }

    private static final class Link {
        final Resource resource = new Resource(); // unfinished
        final Link next;

        Link(Link next) { this.next = next; }
    }

    public static void deepInAChain(String[] args) {
        Link head = null;
        for (int i = 0; i < args.length + 400; i++) head = new Link(head); // unchecked
        for (int i = 0; i < 399; i++, head = head.next) head.resource.close(); // static illegal-call, unchecked
    }

    private static Resource replace(Resource[] slots, int n) {
        slots[n % 3].close(); // static illegal-call, unchecked
        return slots[n % 3] = new Resource(); // unfinished, unchecked
    }

    private static Resource churn(Resource last, Resource[] slots, int n) {
        return n <= 0 ? last : churn(replace(slots, n), slots, n - 1); // unchecked
    }

    public static void replacedInARecursion(String[] args) {
        Resource first = new Resource();
        churn(first, new Resource[] {null, first, null}, args.length + 1);
    }

    public static void largeHashTable(String[] args) {
        Map<Integer, Log> logs = new HashMap<>();
        for (int i = 0; i < 6; i++) logs.put(i, Log.opened());
        for (Log log : logs.values()) log.close(); // unchecked
        logs.get(0).write(1); // illegal-call
    }
}
