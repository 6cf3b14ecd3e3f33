import java.io.ByteArrayInputStream;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.*;

/** Code that looks as if it went over the same data again and again, and does not. */
public class Linear {
  static final String[] WORDS = {"one", "three", "five", "seven", "eleven", "a", "seventeen"};

  enum Season { SPRING, SUMMER, AUTUMN, WINTER }

  static final class Node {
    final int key;
    Node left, right;

    Node(int key) {
      this.key = key;
    }
  }

  static final class Trie {
    final Trie[] children = new Trie[4];
  }

  static final class Folder {
    final List<Folder> children = new ArrayList<>();

    Folder(int height) {
      for (int i = 0; height > 1 && i < 4; i++) children.add(new Folder(height - 1));
    }
  }

  static int n, sink;

  static int[] shuffled() {
    return new Random(n).ints(n, 0, n).toArray();
  }

  static List<Integer> boxed(int[] values) {
    return Arrays.stream(values).boxed().collect(Collectors.toList());
  }

  static int sum(int[] values) {
    int sum = 0;
    for (int value : values) sum += value; // traversal: .values
    return sum;
  }

  static void twoPasses(int[] values, List<Integer> list) {
    sink += sum(values) + sum(values) + sum(values);
    for (int pass = 0; pass < 2; pass++) for (int item : list) sink += item;
    sink += list.stream().filter(item -> item > 3).count() + Collections.max(list) + list.indexOf(-1);
  }

  static void lookUps(List<Integer> keys, Map<Integer, Integer> map) {
    for (int key : keys) map.merge(key, 1, Integer::sum);
    for (int i = 0; i < n; i++) if (map.containsKey(i % 10)) sink += map.get(i % 10);
    Set<Integer> set = new HashSet<>(keys);
    for (int i = 0; i < n; i++) if (set.contains(i)) sink++;
    sink += IntStream.range(0, n).map(i -> i % 12).boxed().distinct().count();
    new ArrayList<>(keys).removeAll(set);
  }

  static void wrappingIndexes(List<Integer> list) {
    int[] counts = new int[10];
    for (int i = 0, slot = 0; i < n; i++) {
      counts[i % 10] += Season.values()[i % 4].ordinal();
      String word = WORDS[i % WORDS.length];
      for (int j = 0; j < word.length(); j++) if (word.charAt(j) == 'e') sink++;
      sink += list.get(slot);
      if (++slot == 8) slot = 0;
    }
    IntStream.range(0, n).forEach(i -> sink += counts[i % 10]);
  }

  static void windows(int[] values, Node list) {
    for (int i = 0; i + 5 <= n; i++) for (int j = i; j < i + 5; j++) sink += values[j];
    for (Node from = list; from != null; from = from.right) {
      Node node = from;
      for (int j = 0; j < 5 && node != null; j++) node = node.right;
    }
  }

  static void mergeSort(int[] values, int[] spare, int from, int to) {
    if (to - from < 2) return;
    int middle = (from + to) / 2;
    mergeSort(values, spare, from, middle);
    mergeSort(values, spare, middle, to);
    for (int i = from; i < to; i++) spare[i] = values[i];
    for (int i = from, a = from, b = middle; i < to; i++) {
      values[i] = b == to || a < middle && spare[a] <= spare[b] ? spare[a++] : spare[b++];
    }
  }

  static void quickSort(int[] values, int low, int high) {
    if (low >= high) return;
    int pivot = values[(low + high) / 2], i = low, j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i <= j) {
        int kept = values[i];
        values[i++] = values[j];
        values[j--] = kept;
      }
    }
    quickSort(values, low, j);
    quickSort(values, i, high);
  }

  static void sorts(int[] values) {
    Collections.sort(boxed(values));
    Arrays.sort(values.clone());
    mergeSort(values.clone(), new int[n], 0, n);
    quickSort(values.clone(), 0, n - 1);
    PriorityQueue<Integer> heap = new PriorityQueue<>(boxed(values));
    while (!heap.isEmpty()) sink += heap.poll();
  }

  static void binarySearches(int[] sorted, List<Integer> list) {
    for (int key = 0; key < n; key++) {
      sink += Arrays.binarySearch(sorted, key) + Collections.binarySearch(list, key);
      for (int low = 0, high = n - 1; low <= high; ) {
        int middle = (low + high) >>> 1;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle - 1;
      }
    }
  }

  static Node insert(Node node, int key) {
    if (node == null) return new Node(key);
    if (key < node.key) node.left = insert(node.left, key);
    else if (key > node.key) node.right = insert(node.right, key);
    return node;
  }

  static int height(Node node) {
    return node == null ? 0 : 1 + Math.max(height(node.left), height(node.right)); // traversal: .node
  }

  static void searchTrees(int[] keys, int[] wanted) {
    Node root = null;
    for (int key : keys) root = insert(root, key);
    for (int key : wanted) {
      for (Node node = root; node != null && node.key != key; ) node = key < node.key ? node.left : node.right;
    }
    sink += height(root);
    Trie trie = new Trie();
    for (int key : wanted) {
      Trie node = trie;
      for (int shift = 10; shift >= 0; shift -= 2) {
        if (node.children[key >> shift & 3] == null) node.children[key >> shift & 3] = new Trie();
        node = node.children[key >> shift & 3];
      }
    }
  }

  static int count(Folder folder) {
    int count = 1;
    for (int i = 0; i < folder.children.size(); i++) count += count(folder.children.get(i));
    return count;
  }

  static void growing() {
    List<Integer> list = new ArrayList<>(0), linked = new LinkedList<>();
    Deque<Integer> queue = new ArrayDeque<>();
    Integer[] own = new Integer[1];
    for (int i = 0; i < n; i++) {
      list.add(i);
      linked.add(i);
      sink += list.get(i) + list.get(0) + linked.get(i);
      queue.add(i);
      if (i > 4) sink += queue.poll();
      if (i == own.length) {
        Integer[] larger = new Integer[2 * i];
        for (int j = 0; j < i; j++) larger[j] = own[j];
        own = larger;
      }
      own[i] = i;
    }
    for (int item : linked) sink += item; // traversal: .linked
  }

  static void freshData(int[][] rows) {
    int[] buffer = new int[20];
    for (int[] row : rows) {
      for (int value : row) sink += value;
      for (int j = 0; j < buffer.length; j++) buffer[j] = row[j];
      for (int value : buffer) sink += value;
      sink += Arrays.asList(WORDS[0], WORDS[1], WORDS[2], WORDS[3]).indexOf("none");
      sink += String.format("%d of %s, %5d", sink, "many", n).split(" +").length;
    }
  }

  static void refilledBuffer() {
    byte[] buffer = new byte[16], data = new byte[16 * n];
    new Random(n).nextBytes(data);
    for (ByteArrayInputStream in = new ByteArrayInputStream(data); in.read(buffer, 0, buffer.length) > 0; ) {
      for (byte value : buffer) sink += value;
    }
  }

  public static void main(String[] arguments) {
    // The replay that looks inside the JDK diverges unless it gives a class the same hash.
    for (int i = Node.class.hashCode() & 255; i > 0; i--) sink++;
    for (int size : new int[] {30, 600}) {
      n = size;
      int[] sorted = IntStream.range(0, n).toArray();
      twoPasses(shuffled(), boxed(sorted));
      lookUps(boxed(sorted), new HashMap<>());
      lookUps(boxed(shuffled()), new TreeMap<>());
      lookUps(boxed(sorted), new LinkedHashMap<>(16, 0.75f, true));
      lookUps(boxed(sorted), new ConcurrentHashMap<>());
      wrappingIndexes(boxed(sorted));
      Node list = null;
      for (int i = 0; i < n; i++) {
        Node head = new Node(i);
        head.right = list;
        list = head;
      }
      windows(sorted, list);
      sorts(shuffled());
      sorts(sorted);
      sorts(Arrays.stream(sorted).map(i -> (n - i) / 2).toArray());
      binarySearches(sorted, boxed(sorted));
      searchTrees(shuffled(), sorted);
      searchTrees(shuffled(), shuffled());
      sink += count(new Folder(4));
      growing();
      refilledBuffer();
      freshData(new int[n][20]);
    }
  }
}
