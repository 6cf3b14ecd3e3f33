import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.*;

/** Each marked line must be reported as redundant, with a structure whose name ends as the mark says. */
public class Planted {
  static final int N = 40;
  static final List<String> REGISTRY = new ArrayList<>();

  static final class Cell {
    final int key;
    Cell rest;

    Cell(int key, Cell rest) {
      this.key = key;
      this.rest = rest;
    }
  }

  static final class Tree {
    Tree left, right;

    Tree(int height) {
      left = height > 1 ? new Tree(height - 1) : null;
      right = height > 1 ? new Tree(height - 1) : null;
    }
  }

  static final class Folder {
    final List<Folder> children = new ArrayList<>();

    Folder(int height) {
      for (int i = 0; height > 1 && i < 3; i++) children.add(new Folder(height - 1));
    }
  }

  static final class Shop {
    final List<Integer> stock = numbers(N);
    final Map<String, List<Integer>> shelves = Collections.singletonMap("top", numbers(N));

    boolean has(int item) {
      return stock.contains(item); // redundant: .shop.stock
    }
  }

  static int sink;

  static List<Integer> numbers(int n) {
    List<Integer> numbers = new ArrayList<>();
    for (int i = 0; i < n; i++) numbers.add(i * 7 % n);
    return numbers;
  }

  static Cell chain(int n) {
    Cell head = null;
    while (n > 0) head = new Cell(--n, head);
    return head;
  }

  static boolean has(int[] values, int wanted) {
    for (int value : values) if (value == wanted) return true; // redundant: .right
    return false;
  }

  static void arrayThroughHelper(int[] left, int[] right) {
    for (int value : left) if (has(right, value)) sink++;
  }

  static void prefixSums(long unused, int[] values) {
    for (int i = 0; i < values.length; i++) {
      for (int j = 0; j <= i; j++) sink += values[j]; // redundant: .values
    }
  }

  static void pairs(int[] values) {
    for (int i = 0; i < values.length; i++) {
      for (int j = i + 1; j < values.length; j++) if (values[i] == values[j]) sink++; // redundant: .values
    }
  }

  static void backwards(int[] values) {
    int round = 0;
    do {
      for (int j = values.length - 1; j >= 0; j--) sink += values[j]; // redundant: .values
    } while (++round < N);
  }

  static int sumFrom(int[] values, int from) {
    return from == values.length ? 0 : values[from] + sumFrom(values, from + 1); // redundant: .tails
  }

  static int arrayByRecursion(int[] tails, int from) {
    return from == tails.length ? 0 : sumFrom(tails, from) + arrayByRecursion(tails, from + 1);
  }

  static int nth(Cell cell, int n) {
    while (n-- > 0) cell = cell.rest; // redundant: .cells
    return cell.key;
  }

  static void listByIndex(Cell cells) {
    for (int i = 0; i < N; i++) sink += nth(cells, i);
  }

  static int length(Cell cell) {
    return cell == null ? 0 : 1 + length(cell.rest); // redundant: .suffix
  }

  static int listByRecursion(Cell suffix) {
    return suffix == null ? 0 : length(suffix) + listByRecursion(suffix.rest);
  }

  static void appendAtTheEnd(Cell head) {
    for (int i = 0; i < N; i++) {
      Cell last = head;
      while (last.rest != null) last = last.rest; // redundant: .head
      last.rest = new Cell(i, null);
    }
  }

  static void prependIfAbsent() {
    Cell head = null;
    for (int i = 0; i < N; i++) {
      Cell found = head;
      while (found != null && found.key != i) found = found.rest; // redundant: .head
      if (found == null) head = new Cell(i, head);
    }
  }

  static int size(Tree tree) {
    return tree == null ? 0 : 1 + size(tree.left) + size(tree.right); // redundant: .root
  }

  static void tree(Tree root) {
    for (int i = 0; i < size(root); i++) sink++;
  }

  static void treeByQueue(Tree top) {
    for (int round = 0; round < N; round++) {
      Deque<Tree> queue = new ArrayDeque<>(Collections.singleton(top));
      for (Tree tree; (tree = queue.poll()) != null; ) {
        if (tree.left != null) Collections.addAll(queue, tree.left, tree.right); // redundant: .top
      }
    }
  }

  static int count(Folder folder) {
    int count = 1;
    for (int i = 0; i < folder.children.size(); i++) count += count(folder.children.get(i)); // redundant: .disk
    return count;
  }

  static void wideTree(Folder disk) {
    for (int i = 0; i < N; i++) sink += count(disk);
  }

  static void contains(List<Integer> wanted, List<Integer> known) {
    for (int item : wanted) if (known.contains(item)) sink++; // redundant: .known
  }

  static void indexOf(List<Integer> order) {
    for (int i = 0; i < N; i++) sink += order.indexOf(i); // redundant: .order
  }

  static void linkedGet(List<Integer> linked) {
    for (int i = 0; i < linked.size(); i++) sink += linked.get(i); // redundant: .linked
  }

  static void linkedContains(List<Integer> linked) {
    for (int i = 0; i < N; i++) if (linked.contains(i)) sink++; // redundant: .linked
  }

  static void iterators(Collection<Integer> list, Collection<Integer> linked, Set<Integer> hashed, Set<Integer> sorted) {
    for (int i = 0; i < N; i++) {
      for (int item : list) sink += item; // redundant: .list
      for (int item : linked) if (item == i) break; // redundant: .linked
      for (int item : hashed) sink += item; // redundant: .hashed
      for (int item : sorted) sink += item; // redundant: .sorted
    }
  }

  static void streams(List<Integer> outer, List<Integer> inner, int[] plain) {
    for (int item : outer) sink += inner.stream().filter(other -> other < item).count(); // redundant: .inner
    sink += outer.stream().filter(item -> inner.stream().anyMatch(item::equals)).count(); // redundant: .inner
    sink += outer.stream().filter(inner::contains).count(); // redundant: .inner
    sink += outer.stream().flatMap(item -> inner.stream()).mapToInt(item -> item).sum(); // redundant: .inner
    outer.forEach(item -> sink += Arrays.stream(plain).sum()); // redundant: .plain
  }

  static void bulk(List<Integer> items, List<Integer> banned) {
    if (items.containsAll(banned)) sink++; // redundant: .items
    items.removeAll(banned); // redundant: .banned
  }

  static void removeOneByOne(List<Integer> pending) {
    for (int i = 0; i < N; i++) pending.remove((Integer) i); // redundant: .pending
  }

  static void values(Map<Integer, Integer> map, Deque<Integer> deque, List<Integer> wrapped) {
    for (int i = 0; i < N; i++) {
      if (map.containsValue(i)) sink++; // redundant: .map
      if (deque.contains(i)) sink++; // redundant: .deque
      sink += Collections.max(wrapped); // redundant: .wrapped
      sink += wrapped.toArray().length; // redundant: .wrapped
    }
  }

  static void fields(Shop shop) {
    for (int i = 0; i < N; i++) {
      if (shop.has(i)) sink++;
      sink += shop.shelves.get("top").lastIndexOf(i); // redundant: .shop.shelves.(*)
      if (!REGISTRY.contains("item" + i)) REGISTRY.add("item" + i); // redundant: <global>.Planted.REGISTRY
    }
  }

  static void locals() {
    List<Integer> seen = new ArrayList<>();
    List<Integer> copied = new CopyOnWriteArrayList<>();
    List<Integer> collected = IntStream.range(0, N).boxed().collect(Collectors.toList());
    for (int i = 0; i < N; i++) {
      if (!seen.contains(i)) seen.add(i); // redundant: .seen
      sink += copied.indexOf(i); // redundant: .copied
      copied.add(i);
      sink += collected.indexOf(i); // redundant: .collected
    }
  }

  static void afterAnException(List<Integer> retried) {
    for (int i = 0; i < N; i++) {
      try {
        retried.forEach(item -> sink /= item - 33); // redundant: .retried
      } catch (ArithmeticException expected) {
        sink++;
      }
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    int[] values = IntStream.range(0, N).toArray();
    arrayThroughHelper(values.clone(), values);
    prefixSums(0, values);
    pairs(values);
    backwards(values);
    arrayByRecursion(values, 0);
    listByIndex(chain(N));
    listByRecursion(chain(N));
    appendAtTheEnd(chain(1));
    prependIfAbsent();
    tree(new Tree(5));
    treeByQueue(new Tree(5));
    wideTree(new Folder(4));
    contains(numbers(N), numbers(N));
    linkedGet(new LinkedList<>(numbers(N)));
    linkedContains(new LinkedList<>(numbers(N)));
    iterators(numbers(N), new LinkedList<>(numbers(N)), new HashSet<>(numbers(N)), new TreeSet<>(numbers(N)));
    streams(numbers(N), numbers(N), values);
    bulk(numbers(N), numbers(N / 2));
    removeOneByOne(numbers(N));
    Map<Integer, Integer> map = numbers(N).stream().collect(Collectors.toMap(item -> item, item -> item));
    values(map, new ArrayDeque<>(numbers(N)), Collections.unmodifiableList(numbers(N)));
    fields(new Shop());
    locals();
    afterAnException(numbers(N));
    Thread other = new Thread(() -> indexOf(numbers(N)));
    other.start();
    other.join();
  }
}
