// min-jdk: 8
// races: java.util.ArrayList, java.util.HashMap, java.util.TreeSet, java.util.LinkedList, java.lang.StringBuilder, int[]
// deadlocks: 0
// Races inside collections are the program's; those inside other classes of the JDK, and on views, are not.
import java.math.BigDecimal;
import java.util.*;
import java.util.regex.Pattern;

public class SharedCollections extends Scaffold {
    public static void main(String[] args) throws Exception {
        List<Integer> list = new ArrayList<>();
        apart(() -> list.add(1), () -> list.add(2));
        Map<String, Integer> map = new HashMap<>();
        apart(() -> map.put("a", 1), () -> map.get("a"));
        Set<Integer> set = new TreeSet<>();
        apart(() -> set.add(1), () -> set.contains(1));
        Queue<Integer> queue = new LinkedList<>();
        apart(() -> Arrays.asList(1, 2).forEach(queue::add), queue::poll);
        StringBuilder text = new StringBuilder();
        apart(() -> text.append(1), () -> text.append(2));
        int[] cells = new int[4];
        apart(() -> Arrays.fill(cells, 1), () -> cells[2] = 2);

        Map<String, Integer> constant = new LinkedHashMap<>(map);
        BigDecimal number = new BigDecimal("1.50");
        Pattern pattern = Pattern.compile("a+");
        Locale locale = Locale.forLanguageTag("da-DK");
        Task reads = () -> {
            for (String key : constant.keySet()) pattern.matcher(key + number + key.hashCode() + locale.hashCode()).find();
            String.format(locale, "%d %s", constant.entrySet().size(), constant.values());
        };
        apart(reads, reads);
        System.out.println("ok");
    }
}
