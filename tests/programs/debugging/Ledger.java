import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Two clerks race on a total. What it prints shows the schedule, the clock and identity hashes. */
public class Ledger {
  static class Entry {
    final int amount;
    final int[] history = new int[1];
    Entry previous;

    Entry(int amount) {
      this.amount = amount;
    }
  }

  static final List<Entry> entries = new ArrayList<>();
  static int total;
  static int audits;

  static void post(int amount) {
    Entry entry = new Entry(amount);
    int seen = total;
    total = seen + entry.amount; // the lost update
    synchronized (entries) {
      entry.previous = entries.isEmpty() ? null : entries.get(entries.size() - 1);
      entries.add(entry); // the filing
    }
  }

  /** For a debugger to call. It passes points, reads the clock and takes a hash, but changes nothing. */
  static int sum() {
    int sum = 0;
    for (Entry entry : entries) sum += entry.amount + (entry.hashCode() & 0);
    return System.nanoTime() == 0 ? 0 : sum;
  }

  static void audit(Entry last) {
    int hash = 0; // the audit
    Set<Entry> all = new HashSet<>(entries); // the hashing
    for (Entry entry : all) hash = hash * 31 + entry.amount + System.identityHashCode(entry.history);
    audits++; // the count
    System.out.println("total " + total + ", hashes " + hash + " and " + last.hashCode());
  }

  public static void main(String[] args) throws InterruptedException {
    Runnable work = () -> {
      for (int amount = 1; amount <= 300; amount++) post(amount);
    };
    Thread[] clerks = {new Thread(work, "first"), new Thread(work, "second")};
    for (Thread clerk : clerks) clerk.start();
    for (Thread clerk : clerks) clerk.join();
    audit(entries.get(entries.size() - 1));
    System.out.println("audits " + audits + " at " + System.nanoTime());
    System.exit(7);
  }
}
