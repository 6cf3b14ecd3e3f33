package java.lang;

import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;
import wiretap.jdk.Unsafe;

/**
 * Tells the agent what is new about objects, by looking in its table of what is known.
 *
 * <p>An object is known by its <em>label</em>, or else by its class. The label is its allocation site or, for
 * ReachableMethodsAnalyzer, the set of methods that have returned it. The table is {@code Known} in the agent's
 * {@code findings/memory.rs}.
 */
final class WiretapFacts {
  private static final Unsafe U = Unsafe.getUnsafe();

  private static final int ABSTRACTION_BITS = 33;
  private static final long BY_CLASS = 1L << 32;
  private static final int ENTRY_SHIFT = 4;
  private static final long SIZE_BITS = 63;

  /** Holds the table's address, with the logarithm of its size in the low bits. */
  private static final long KNOWN = WiretapLane.setting("known");

  private WiretapFacts() {}

  @ForceInline @Hidden
  private static long abstraction(Object object) {
    int label = WiretapIds.labelOf(object);
    return label != 0 ? label : BY_CLASS | WiretapIds.classOf(object);
  }

  /** The first entry from here on that has this first word, or is free. */
  @ForceInline @Hidden
  private static long find(long table, long index, long first, long second, boolean comparesSecond) {
    long mask = (1L << (table & SIZE_BITS)) - 1;
    while (true) {
      long entry = (table & ~SIZE_BITS) + ((index & mask) << ENTRY_SHIFT);
      long found = U.getLongVolatile(null, entry);
      if (found == first && (!comparesSecond || U.getLong(null, entry + 8) == second)) return entry;
      if (found == 0) return 0;
      index++;
    }
  }

  /** This must be the agent's {@code spread}. */
  @ForceInline @Hidden
  private static long spread(long word) {
    return (word ^ word >>> 29) * 0x9e3779b97f4a7c15L >>> 36;
  }

  /** {@code subject} is a method or a site, and {@code place} says what of it points to the object. */
  @ForceInline @Hidden
  static void note(int subject, int place, Object base, Object object) {
    long first = (long) (subject + 1) << ABSTRACTION_BITS | abstraction(object);
    long second = (long) place << ABSTRACTION_BITS | (base == null ? 0 : abstraction(base));
    if (find(U.getLongVolatile(null, KNOWN), spread(first + second * 31), first, second, true) == 0) {
      firstSeen(first, second, base, object);
    }
  }

  /** The call at this site has returned the object. The table says which label that gives it, or 0 for the same. */
  @ForceInline @Hidden
  static void returned(Object object, int site) {
    long first = (long) (site + 1) << ABSTRACTION_BITS | abstraction(object);
    long entry = find(U.getLongVolatile(null, KNOWN), spread(first), first, 0, false);
    int label = entry == 0 ? firstReturned(first, object) : (int) U.getLong(null, entry + 8);
    if (label != 0) relabel(object, label);
  }

  @DontInline @Hidden
  private static void relabel(Object object, int label) {
    WiretapIds.setLabel(object, label);
  }

  @Hidden private static native void firstSeen(long first, long second, Object base, Object object);

  @Hidden private static native int firstReturned(long first, Object object);
}
