package java.lang;

import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;
import wiretap.jdk.Unsafe;

/**
 * Keeps each object's id in its header, where it costs no memory and keeps nothing alive.
 *
 * <p>HotSpot's header has a 31-bit hash, and unused bits above it that every collector preserves once the hash is
 * nonzero. The top two bits say how they are used:
 *
 * <ul>
 *   <li>{@code 10}: the id fills the hash and the unused bits. In a replayable run the agent then keeps the
 *       program's identity hash elsewhere, so that it does not depend on ids.
 *   <li>{@code 11}: the object had a hash already, and the unused bits hold an index into a table of ids. When
 *       that table is full, JVMTI tags take over.
 * </ul>
 *
 * <p>Compact headers have no unused bits, so there every id is a tag, which is far slower. A tag is negated if the
 * object had no hash: the JVM gives it one for the tag's sake, and the program must not see that.
 */
final class WiretapIds {
  private static final Unsafe U = Unsafe.getUnsafe();

  private static final long USE = 3L << 62;
  private static final long IN_PLACE = 2L << 62;
  private static final long IN_TABLE = 3L << 62;
  private static final int LABEL_SHIFT = 31;
  private static final long HASH = (1L << LABEL_SHIFT) - 1;

  private static final long LOCK = 3;
  private static final long THIN_LOCKED = 0;
  private static final long UNLOCKED = 1;
  private static final long INFLATED = 2;

  private static final long IDS_PER_CLAIM = 1024;

  private static final int HASH_SHIFT = (int) WiretapLane.setting("hash shift");
  private static final int INDEX_SHIFT = HASH_SHIFT + 31;
  private static final long TABLE_SIZE = Math.min(1L << (62 - INDEX_SHIFT), WiretapLane.setting("id table size"));
  private static final long TABLE = WiretapLane.setting("id table");
  private static final long NEXT_INDEX = WiretapLane.setting("next id index");
  private static final long NEXT_ID = WiretapLane.setting("next id");

  private static final boolean COMPACT = WiretapLane.setting("compact headers") != 0;

  /** Whether a thin lock moves the header to its owner's stack. */
  private static final boolean STACK_LOCKS = WiretapLane.setting("stack locks") != 0;

  /** Where an inflated lock keeps the header; negative if it leaves it in the object. */
  private static final long MONITOR_HEADER = WiretapLane.setting("monitor header offset");

  /** Not final: C2 makes a native call for a read whose offset it knows to be the class pointer's. */
  private static long classOffset = 8;

  private WiretapIds() {}

  @ForceInline @Hidden
  static long of(Object object, long lane) {
    if (object == null) return 0;
    if (COMPACT) return byTag(object, lane);
    long header = U.getLong(object, 0L);
    return (header & (USE | LOCK)) == (IN_PLACE | UNLOCKED) ? (header & ~USE) >>> HASH_SHIFT : assign(object, lane);
  }

  @Hidden
  static boolean has(Object object) {
    long header = header(object, 0);
    return !COMPACT && header < 0 || tagOf(object, header) != 0;
  }

  /** An object's label: in a run that has labels, the part of its id above the hash. 0 is none. */
  @ForceInline @Hidden
  static int labelOf(Object object) {
    long header = U.getLong(object, 0L);
    if (COMPACT || (header & LOCK) != UNLOCKED || (header & USE) == IN_TABLE) return findLabel(object);
    return header < 0 ? (int) ((header & ~USE) >>> INDEX_SHIFT) : 0;
  }

  @DontInline @Hidden
  private static int findLabel(Object object) {
    long lane = WiretapLane.current(0);
    if (lane == 0) return 0;
    long header = header(object, lane);
    if (COMPACT || header >= 0) return (int) (Math.abs(tagOf(object, header)) >>> LABEL_SHIFT);
    long id = (header & USE) == IN_PLACE ? (header & ~USE) >>> HASH_SHIFT : U.getLong(null, inTable(header));
    return (int) (id >>> LABEL_SHIFT);
  }

  @Hidden
  static void setLabel(Object object, int label) {
    long lane = WiretapLane.current(0);
    if (lane == 0) return;
    long above = (long) label << LABEL_SHIFT;
    while (true) {
      long header = header(object, lane);
      long marked;
      if (!COMPACT && (header & USE) == IN_PLACE) {
        marked = header & (1L << INDEX_SHIFT) - 1 | IN_PLACE | above << HASH_SHIFT;
      } else if (!COMPACT && header < 0) {
        U.putLong(null, inTable(header), above);
        return;
      } else if (!COMPACT && !isHashed(header)) {
        long id = nextId(lane);
        U.putLong(null, lane + WiretapLane.NEXT_ID, id + 1);
        marked = header | IN_PLACE | (above | id & HASH) << HASH_SHIFT;
      } else {
        long index = COMPACT ? TABLE_SIZE : WiretapLane.add(NEXT_INDEX, 1);
        if (index >= TABLE_SIZE) {
          retag(object, (tagOf(object, header) < 0 || !isHashed(header) ? -1 : 1) * above);
          return;
        }
        U.putLong(null, TABLE + (index << 3), above);
        marked = header | IN_TABLE | index << INDEX_SHIFT;
      }
      if (replace(object, header, marked)) return;
    }
  }

  /** A number that tells the object's class from every other that is loaded. */
  @ForceInline @Hidden
  static long classOf(Object object) {
    return COMPACT ? U.getLong(object, 0L) >>> INDEX_SHIFT : U.getInt(object, classOffset) & 0xffffffffL;
  }

  @ForceInline @Hidden
  private static long inTable(long header) {
    return TABLE + ((header & ~USE) >>> INDEX_SHIFT << 3);
  }

  /** Changes a header, wherever a lock has put it. Says whether that is sure to have worked. */
  @ForceInline @Hidden
  private static boolean replace(Object object, long header, long marked) {
    long moved = whereMoved(U.getLong(object, 0L));
    if (moved == 0) return U.compareAndSetLong(object, 0L, header, marked);
    return U.compareAndSetLong(null, moved, header, marked) && header(object, 0) == marked;
  }

  /** For the agent, which JNI does not let read the fields that the JVM adds. */
  @Hidden
  static long wordAt(Object object, long offset) {
    return U.getLong(object, offset);
  }

  /** Whether an id has taken the place of the object's identity hash. */
  @Hidden
  static boolean displacesHash(Object object) {
    long header = header(object, 0);
    return COMPACT ? tagOf(object, header) < 0 : (header & USE) == IN_PLACE;
  }

  @Hidden
  private static long tagOf(Object object, long header) {
    boolean usesTags = COMPACT || U.getLong(null, NEXT_INDEX) > TABLE_SIZE;
    return usesTags && isHashed(header) ? tagged(object, 0) : 0;
  }

  @ForceInline @Hidden
  private static boolean isHashed(long header) {
    return (header >>> HASH_SHIFT & HASH) != 0;
  }

  @DontInline @Hidden
  private static long byTag(Object object, long lane) {
    long unused = nextId(lane);
    long id = Math.abs(tagged(object, isHashed(header(object, lane)) ? unused : -unused));
    if (id == unused) U.putLong(null, lane + WiretapLane.NEXT_ID, id + 1);
    return id;
  }

  @DontInline @Hidden
  private static long assign(Object object, long lane) {
    while (true) {
      long header = header(object, lane);
      if ((header & USE) == IN_PLACE) return (header & ~USE) >>> HASH_SHIFT;
      if (header < 0) return U.getLong(null, inTable(header));

      long id = nextId(lane);
      long marked;
      if (!isHashed(header)) {
        marked = header | IN_PLACE | id << HASH_SHIFT;
      } else {
        long index = WiretapLane.add(NEXT_INDEX, 1);
        if (index >= TABLE_SIZE) return byTag(object, lane);
        U.putLong(null, TABLE + (index << 3), id);
        marked = header | IN_TABLE | index << INDEX_SHIFT;
      }
      long mark = U.getLong(object, 0L);
      long moved = whereMoved(mark);
      boolean swapped = moved == 0
          ? U.compareAndSetLong(object, 0L, header, marked)
          : U.compareAndSetLong(null, moved, header, marked);
      if (swapped) {
        U.putLong(null, lane + WiretapLane.NEXT_ID, id + 1);
        // A moved header may have moved again meanwhile, so it is read back.
        if (moved == 0) return id;
      }
    }
  }

  /** The id that the lane would give out next. Ids whose hash bits are 0 would not survive collection. */
  @ForceInline @Hidden
  private static long nextId(long lane) {
    long id = U.getLong(null, lane + WiretapLane.NEXT_ID);
    if (id != U.getLong(null, lane + WiretapLane.END_ID)) return id;
    id = WiretapLane.add(NEXT_ID, IDS_PER_CLAIM);
    U.putLong(null, lane + WiretapLane.END_ID, id + IDS_PER_CLAIM);
    if ((id & HASH) == 0) id++;
    U.putLong(null, lane + WiretapLane.NEXT_ID, id);
    return id;
  }

  /** The object's header, wherever a lock has put it. */
  @ForceInline @Hidden
  private static long header(Object object, long lane) {
    while (true) {
      long mark = U.getLongVolatile(object, 0L);
      long moved = whereMoved(mark);
      // A mark of 0 is a stack lock that is being inflated.
      if (moved == 0) {
        if (mark != 0 || !STACK_LOCKS) return mark;
      } else if (WiretapLane.SERIAL || (mark & LOCK) == INFLATED || isOnOwnStack(moved, object, lane)) {
        long header = U.getLongVolatile(null, moved);
        if (U.getLongVolatile(object, 0L) == mark) return header;
      } else {
        // Another thread's stack changes under the reader. This inflates the lock, which is stable.
        System.identityHashCode(object);
      }
    }
  }

  /** The address of a header that a lock has moved out of its object, or 0. */
  @ForceInline @Hidden
  private static long whereMoved(long mark) {
    if ((mark & LOCK) == THIN_LOCKED && STACK_LOCKS) return mark;
    return (mark & LOCK) == INFLATED && MONITOR_HEADER >= 0 ? mark - INFLATED + MONITOR_HEADER : 0;
  }

  /** Asking the JVM is slow, so the lane remembers the stretch of stack that earlier answers cover. */
  @Hidden
  private static boolean isOnOwnStack(long address, Object object, long lane) {
    if (lane == 0) return Thread.holdsLock(object);
    long low = U.getLong(null, lane + WiretapLane.STACK_LOW);
    long high = U.getLong(null, lane + WiretapLane.STACK_HIGH);
    if (low <= address && address <= high) return true;
    if (!Thread.holdsLock(object)) return false;
    // A virtual thread, which changes stacks, has a negative bound.
    if (high >= 0) {
      U.putLong(null, lane + WiretapLane.STACK_LOW, high == 0 ? address : Math.min(low, address));
      U.putLong(null, lane + WiretapLane.STACK_HIGH, Math.max(high, address));
    }
    return true;
  }

  @Hidden private static native void retag(Object object, long tag);

  /** The object's id by tag. One that has none gets {@code unused}. */
  @Hidden private static native long tagged(Object object, long unused);
}
