package java.lang;

import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;
import wiretap.jdk.Stable;
import wiretap.jdk.Threads;
import wiretap.jdk.Unsafe;

/**
 * Tells each method which instruction it owes its call to, and counts those pairs.
 *
 * <p>Each thread has a slot in native memory, found by its id. The layout is that of {@code Slot} in the agent's
 * {@code findings/memory.rs}. A site is stored as its id plus 1, so that a fresh slot names none.
 */
final class WiretapCalls {
  private static final Unsafe U = Unsafe.getUnsafe();

  private static final int CALL_SITE = 0;
  private static final int ALLOCATION_SITE = 4;
  private static final int TABLE = 8;
  private static final int TABLE_MASK = 16;
  private static final int COUNTERS = 24;
  private static final int SLOT_SHIFT = 6;
  private static final int ENTRY_SHIFT = 4;
  private static final int COUNT = 8;

  /** A pair's hash is its site plus its method times this, as in the agent's {@code home}. */
  private static final int SPREAD = 0x9e3779b1;

  private static final long SLOTS = setting("slots");
  private static final long SLOT_MASK = setting("slot count") - 1;
  private static final long THREAD_ID = setting("thread id offset");

  /** Tables are found from this one, which has no entry, so that a slot of zeros is valid. */
  private static final long NO_TABLE = setting("no table");

  /** Counters are found from these, for the same reason. */
  private static final long NO_COUNTERS = setting("no counters");

  /**
   * The pairs that are common, each at its hash and with the number of its counter in the low bits. Where the
   * JIT has inlined a call, it knows the site, and of the whole look-up only the increment remains.
   */
  @Stable private static final long[] COMMON = new long[(int) setting("common count")];

  private static final int COMMON_MASK = COMMON.length - 1;
  private static final long COMMON_FROM = 200;

  private WiretapCalls() {}

  @ForceInline @Hidden
  private static long slotOf(Thread thread) {
    return SLOTS + ((U.getLong(thread, THREAD_ID) & SLOT_MASK) << SLOT_SHIFT);
  }

  @ForceInline @Hidden
  static void setCallSite(int site) {
    U.putInt(null, slotOf(Thread.currentThread()) + CALL_SITE, site);
  }

  @ForceInline @Hidden
  static void setAllocationSite(int site) {
    U.putInt(null, slotOf(Thread.currentThread()) + ALLOCATION_SITE, site);
  }

  @ForceInline @Hidden
  static int takeAllocationSite() {
    long slot = slotOf(Thread.currentThread());
    int site = U.getInt(null, slot + ALLOCATION_SITE);
    U.putInt(null, slot + ALLOCATION_SITE, 0);
    return site;
  }

  /** Counts a call of the method, and returns its site. */
  @ForceInline @Hidden
  static int count(int method) {
    int site = U.getInt(null, slotOf(Thread.currentThread()) + CALL_SITE);
    // The place in the table stands for the site's low bits.
    long number = COMMON[site + method * SPREAD & COMMON_MASK] ^ ((long) (method + 1) << 32 | site & ~COMMON_MASK);
    if ((number & ~COMMON_MASK) == 0) {
      long counter = NO_COUNTERS + U.getLong(null, slotOf(Threads.currentCarrierThread()) + COUNTERS) + (number << 3);
      U.putLong(null, counter, U.getLong(null, counter) + 1);
    } else {
      search(site, method);
    }
    return site;
  }

  /** Counts a pair that is not common, in the table of the platform thread. */
  @DontInline @Hidden
  private static void search(int site, int method) {
    long slot = slotOf(Threads.currentCarrierThread());
    long table = NO_TABLE + U.getLong(null, slot + TABLE);
    long key = (long) (method + 1) << 32 | site;
    int hash = site + method * SPREAD;
    for (int index = hash; ; index++) {
      long entry = table + ((long) (index & U.getInt(null, slot + TABLE_MASK)) << ENTRY_SHIFT);
      long found = U.getLong(null, entry);
      if (found == 0) break;
      if (found != key) continue;
      long count = U.getLong(null, entry + COUNT) + 1;
      U.putLong(null, entry + COUNT, count);
      int number = count == COMMON_FROM ? numberOfCommon(site, method) : -1;
      if (number >= 0) COMMON[hash & COMMON_MASK] = key & ~COMMON_MASK | number;
      return;
    }
    firstCall(slot, site, method);
  }

  /** The counter for a pair that has become common; negative if its place is taken. */
  @Hidden private static native int numberOfCommon(int site, int method);

  @Hidden private static native void firstCall(long slot, int site, int method);

  private static native long setting(String name);
}
