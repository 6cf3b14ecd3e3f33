package java.lang;

import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;
import wiretap.jdk.Threads;
import wiretap.jdk.Unsafe;

/**
 * Tells each method which instruction it owes its call to, and counts those pairs.
 *
 * <p>Each thread has a slot in native memory, found by its id. The layout is that of {@code Slot} in the agent's
 * {@code findings/memory.rs}. A site is stored as its id plus 1, so that a fresh slot names none.
 */
final class WiretapCalls {
  static final Unsafe U = Unsafe.getUnsafe();

  private static final int CALL_SITE = 0;
  private static final int ALLOCATION_SITE = 4;
  private static final int TABLE = 8;
  private static final int TABLE_MASK = 16;
  private static final int SLOT_SHIFT = 6;
  private static final int ENTRY_SHIFT = 4;
  private static final int COUNT = 8;

  static final long SLOTS = setting("slots");
  private static final int SLOT_MASK = (int) setting("slot count") - 1;
  private static final long THREAD_ID = setting("thread id offset");

  /** Tables are found from this one, which has no entry, so that a slot of zeros is valid. */
  private static final long NO_TABLE = setting("no table");

  private WiretapCalls() {}

  /** The offset of the current thread's slot. */
  @ForceInline @Hidden
  static int slot() {
    return ((int) U.getLong(Thread.currentThread(), THREAD_ID) & SLOT_MASK) << SLOT_SHIFT;
  }

  @ForceInline @Hidden
  static void setAllocationSite(int site) {
    U.putInt(null, SLOTS + slot() + ALLOCATION_SITE, site);
  }

  @ForceInline @Hidden
  static int takeAllocationSite() {
    long slot = SLOTS + slot();
    int site = U.getInt(null, slot + ALLOCATION_SITE);
    U.putInt(null, slot + ALLOCATION_SITE, 0);
    return site;
  }

  /** Counts a call of the method, and returns its site. */
  @ForceInline @Hidden
  static int count(long slot, int method) {
    int site = U.getInt(null, slot + CALL_SITE);
    long index = home(slot, site, method);
    long entry = NO_TABLE + U.getLong(null, slot + TABLE) + (index << ENTRY_SHIFT);
    if (U.getLong(null, entry) == key(site, method)) U.putLong(null, entry + COUNT, U.getLong(null, entry + COUNT) + 1);
    else search(site, method);
    return site;
  }

  @ForceInline @Hidden
  private static long key(int site, int method) {
    return (long) (method + 1) << 32 | site;
  }

  /** This must be the agent's {@code home}. */
  @ForceInline @Hidden
  private static long home(long slot, int site, int method) {
    return (site + method * 0x9e3779b1) & U.getInt(null, slot + TABLE_MASK);
  }

  /** A virtual thread has no table, and so always comes here, to count in its carrier's. */
  @DontInline @Hidden
  private static void search(int site, int method) {
    long slot = SLOTS + (((int) U.getLong(Threads.currentCarrierThread(), THREAD_ID) & SLOT_MASK) << SLOT_SHIFT);
    long index = home(slot, site, method);
    long table = NO_TABLE + U.getLong(null, slot + TABLE);
    while (true) {
      long entry = table + (index << ENTRY_SHIFT);
      long key = U.getLong(null, entry);
      if (key == 0) break;
      if (key == key(site, method)) {
        U.putLong(null, entry + COUNT, U.getLong(null, entry + COUNT) + 1);
        return;
      }
      index = (index + 1) & U.getInt(null, slot + TABLE_MASK);
    }
    firstCall(slot, site, method);
  }

  @Hidden private static native void firstCall(long slot, int site, int method);

  private static native long setting(String name);
}
