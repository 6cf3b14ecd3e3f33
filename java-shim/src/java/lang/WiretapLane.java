package java.lang;

import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;
import wiretap.jdk.Unsafe;

/**
 * Appends events to a lane: a record in native memory that points into a buffer, and is known by its address.
 *
 * <p>Threads that take turns share the first lane. Parallel threads have one each, in a table indexed by thread
 * id. The layout is that of {@code Lane} in the agent's {@code events/lanes.rs}.
 */
final class WiretapLane {
  static final Unsafe U = Unsafe.getUnsafe();

  static final int OWNER = 0;
  static final int NEXT_TAG = 8;
  static final int END_TAG = 16;
  static final int NEXT_WORD = 24;
  static final int NEXT_ID = 32;
  static final int END_ID = 40;
  static final int STACK_LOW = 48;
  static final int STACK_HIGH = 56;

  private static final int LANE_SHIFT = 6;

  static final boolean SERIAL = setting("serial") != 0;
  static final long FIRST = setting("lanes");
  private static final long LANE_MASK = setting("lane count") - 1;
  private static final long ORDERS = setting("orders");
  private static final long ORDER_MASK = setting("order count") - 1;
  private static final long THREAD_ID = setting("thread id offset");

  /** The first thread to record, usually {@code main}. */
  private static final long EARLIEST = threadId();

  /** Tags lately reported as unrecorded, which spares most calls into the agent. */
  private static final int[] REPORTED = new int[4096];

  private WiretapLane() {}

  /** The current thread's lane, or 0 if the event with this tag cannot be recorded. */
  @ForceInline @Hidden
  static long current(int tag) {
    Thread thread = Thread.currentThread();
    if (SERIAL) {
      if (thread == Wiretap.holder) return FIRST;
      pass(tag);
      return 0;
    }
    long id = threadId();
    // With a constant lane, the processor need not wait for the id before it stores the event.
    if (id == EARLIEST && U.getLong(null, home(EARLIEST) + OWNER) == EARLIEST) return home(EARLIEST);
    return U.getLong(null, home(id) + OWNER) == id ? home(id) : find(thread);
  }

  /** {@code Thread.getId} may be the program's own code. */
  @ForceInline @Hidden
  static long threadId() {
    return U.getLong(Thread.currentThread(), THREAD_ID);
  }

  @ForceInline @Hidden
  private static long home(long threadId) {
    return FIRST + ((threadId & LANE_MASK) << LANE_SHIFT);
  }

  /** Appends a tag, and the first {@code count} of the words: a constant, so the JIT keeps no test of it. */
  @ForceInline @Hidden
  static void append(long lane, int tag, int count, long object, long value, int index) {
    long at = U.getLong(null, lane + NEXT_TAG);
    if (at == U.getLong(null, lane + END_TAG)) at = flush(U.getLong(null, lane + OWNER));
    if (count > 0) {
      long word = U.getLong(null, lane + NEXT_WORD);
      U.putLong(null, word, object);
      if (count > 1) U.putLong(null, word + 8, value);
      if (count > 2) U.putLong(null, word + 16, index);
      U.putLong(null, lane + NEXT_WORD, word + 8 * count);
    }
    U.putInt(null, at, tag);
    U.putLong(null, lane + NEXT_TAG, at + 4);
  }

  /** A number that rises with each acquisition of the monitor, which the caller holds. */
  @ForceInline @Hidden
  static long nextInOrder(long monitor) {
    return SERIAL ? 0 : add(ORDERS + ((monitor & ORDER_MASK) << LANE_SHIFT), 1) + 1;
  }

  /** Adds to the counter at an address, and returns what it was. */
  @Hidden
  static long add(long counter, long amount) {
    long old;
    do {
      old = U.getLongVolatile(null, counter);
    } while (!U.compareAndSetLong(null, counter, old, old + amount));
    return old;
  }

  @DontInline @Hidden
  private static void pass(int tag) {
    int slot = tag & (REPORTED.length - 1);
    if (REPORTED[slot] != tag) {
      unrecorded(tag);
      REPORTED[slot] = tag;
    }
  }

  static native long setting(String name);

  @Hidden private static native long find(Thread thread);

  /** Hands the full buffer over, and returns the start of an empty one's tags. */
  @Hidden private static native long flush(long owner);

  @Hidden private static native void unrecorded(int tag);
}
