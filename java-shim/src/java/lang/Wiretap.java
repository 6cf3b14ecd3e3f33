package java.lang;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WiretapTicket;
import java.lang.reflect.Array;
import java.util.concurrent.locks.ReentrantLock;
import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;
import wiretap.jdk.Stable;

/**
 * The probes that rewritten classes call.
 *
 * <p>This is the one class that they name, and it sits in {@code java.lang} so that every loader and module sees
 * it. The shim is Java 6: no lambdas, and no later API. A {@code tag} is an event's kind and subject.
 *
 * <p>Event probes are not inlined. A call costs less than compiling a copy at each of a program's sites. Those
 * that say nothing of inlining are listed in the agent's {@code FOR_C2_ALONE}, or are rare.
 */
public final class Wiretap {
  private static final int PAGE_BITS = 12;
  private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;
  private static final int SUBJECT_BITS = 26;
  private static final int POINT_TAG = 0;

  /** As in the agent's {@code findings/facts.rs}. */
  private static final int FIELD_PLACE = 2;
  private static final int ELEMENT_PLACE = 3;

  /** As in the history's {@code detail.rs}. */
  private static final int INSPECT_ROLE = 10;
  private static final int USE_CLASS_ROLE = 21;

  /** Added to the tag of a read, this gives that of the matching write. */
  private static final int NEXT_KIND = 1 << SUBJECT_BITS;

  /** Some tags of {@link #usesClass}, each with the id of the thread that recorded it last. */
  private static final long[] CLASS_USES = new long[4096];

  /** A method is warm after this many entries, well before the JIT compiles it. Most never are. */
  private static final int WARM_FROM = 50;

  /** How often each method has been entered, by its id, until it is warm. */
  private static final byte[][] ENTRIES = new byte[1 << (SUBJECT_BITS - PAGE_BITS)][];

  /** A flag for each warm method, by which C2 drops a probe whose latch could not be shut. */
  @Stable private static final byte[][] WARM = new byte[1 << (SUBJECT_BITS - PAGE_BITS)][];

  /** A flag for each site at which an untraced method has returned an object. */
  @Stable private static final byte[][] RETURNED = new byte[1 << (SUBJECT_BITS - PAGE_BITS)][];

  /** Whether objects have labels. The agent sets it. */
  private static boolean hasLabels;

  /** The thread whose turn it is; null while that thread loads a class. The scheduler sets it. */
  static Thread holder;

  /** How many preemption points all threads have passed. */
  private static long points;

  /** The count of points at which the holder's slice ends. The scheduler sets it. */
  private static long limit = Long.MAX_VALUE;

  /** The count of points before which no trap can spring. The agent sets it. */
  private static long trapsFrom;

  /** The count of points at which the program last called a collection, until that notices. */
  private static long ticket = -1;

  static {
    link();
  }

  private Wiretap() {}

  /** The method calls this from behind a latch, which is shut once it is warm. */
  @Hidden
  public static void firstEntry(int method) {
    byte[] page = WARM[method >> PAGE_BITS];
    if (page == null || page[method & PAGE_MASK] == 0) noteEntry(null, method);
  }

  /** As {@link #firstEntry(int)}, where recorders ask about the receiver. */
  @Hidden
  public static void firstEntry(Object receiver, int method) {
    byte[] page = WARM[method >> PAGE_BITS];
    if (page == null || page[method & PAGE_MASK] == 0) noteEntry(receiver, method);
  }

  @DontInline @Hidden
  private static void noteEntry(Object receiver, int method) {
    byte[] page = ENTRIES[method >> PAGE_BITS];
    int entries = page == null ? 0 : page[method & PAGE_MASK];
    if (entries == 0) entered(method, receiver, receiver != null && hasLabels ? WiretapIds.labelOf(receiver) : 0);
    if (entries < WARM_FROM) {
      store(ENTRIES, method, entries + 1);
    } else {
      shutLatch();
      store(WARM, method, 1);
    }
  }

  /** Threads may race here and lose values. The agent then hears of a thing twice, and ignores that. */
  @Hidden
  private static void store(byte[][] pages, int id, int value) {
    byte[] page = pages[id >> PAGE_BITS];
    if (page == null) {
      try {
        page = pages[id >> PAGE_BITS] = new byte[1 << PAGE_BITS];
      } catch (OutOfMemoryError notTheProgramsConcern) {
        return;
      }
    }
    page[id & PAGE_MASK] = (byte) value;
  }

  /** An untraced method has returned, and only the first object that this site gets is of interest. */
  @Hidden
  public static void returnedOnce(Object object, int site) {
    byte[] page = RETURNED[site >> PAGE_BITS];
    if ((page == null || page[site & PAGE_MASK] == 0) && object != null) noteReturn(site);
  }

  @DontInline @Hidden
  private static void noteReturn(int site) {
    firstReturn(site);
    store(RETURNED, site, 1);
  }

  @DontInline @Hidden
  public static void returned(Object object, int site) {
    if (object != null) WiretapFacts.returned(object, site);
  }

  /** Counts a call, and returns its site. */
  @Hidden
  public static int called(int method) {
    return WiretapCalls.count(method);
  }

  @Hidden
  public static void calls(int site) {
    WiretapCalls.setCallSite(site);
  }

  @Hidden
  public static void setAllocationSite(int label) {
    WiretapCalls.setAllocationSite(label);
  }

  @Hidden
  public static int takeAllocationSite() {
    return WiretapCalls.takeAllocationSite();
  }

  /** Labels a new object, unless one of its constructors has. An untraced one leaves the site untaken. */
  @DontInline @Hidden
  public static void born(Object object, int label) {
    WiretapCalls.setAllocationSite(0);
    if (label != 0 && WiretapIds.labelOf(object) == 0) WiretapIds.setLabel(object, label);
  }

  @DontInline @Hidden
  public static void fact(Object object, int method, int place) {
    if (object != null) WiretapFacts.note(method, place, null, object);
  }

  /** A static field has no base. */
  @DontInline @Hidden
  public static void fieldFact(Object base, Object object, int site) {
    if (object != null) WiretapFacts.note(site, FIELD_PLACE, base, object);
  }

  @DontInline @Hidden
  public static void elementFact(Object array, int index, Object object) {
    if (object != null) WiretapFacts.note(0, ELEMENT_PLACE, array, object);
  }

  /** A preemption point. Unscheduled threads, such as a cleaner's, pass without being counted. */
  @ForceInline @Hidden
  public static void point() {
    if (Thread.currentThread() == holder && ++points >= limit) sliceEnded();
  }

  /** The thread is about to access this element or object, at one of the agent's numbered places. */
  @DontInline @Hidden
  public static void trap(Object base, int index, int place) {
    if (points >= trapsFrom && Thread.currentThread() == holder) trapped(base, index, place);
  }

  /** A preemption point that also shows in the stream of events. */
  @DontInline @Hidden
  public static void markedPoint() {
    if (Thread.currentThread() != holder) return;
    WiretapLane.append(WiretapLane.FIRST, POINT_TAG, 0, 0, 0, 0);
    if (++points >= limit) sliceEnded();
  }

  /** A point inside a collection. The agent's {@code wiretaps/collections.rs} explains the tickets. */
  @ForceInline @Hidden
  public static void innerPoint(int counts) {
    if (counts != 0) point();
  }

  @ForceInline @Hidden
  public static void markedInnerPoint(int counts) {
    if (counts != 0) markedPoint();
  }

  @ForceInline @Hidden
  public static void leaveTicket(int counts) {
    if (counts != 0 && Thread.currentThread() == holder) ticket = points;
  }

  @ForceInline @Hidden
  public static int takeTicket() {
    if (ticket != points || Thread.currentThread() != holder) return 0;
    ticket = -1;
    return 1;
  }

  @ForceInline @Hidden
  public static void voidTicket(int counts) {
    if (counts != 0 && Thread.currentThread() == holder) ticket = -1;
  }

  /**
   * Overflows the stack now if a later probe in the caller might, where the program expects no error.
   *
   * <p>The agent gives this method and {@link #enter} over a page of unused locals. Compiled code checks for
   * that much room too, as long as it contains a call or trap.
   */
  @DontInline @Hidden
  public static void headroom() {
    if (points < 0) sliceEnded();
  }

  @DontInline @Hidden
  public static void enter(Object receiver, int tag) {
    record(tag, 1, receiver, 0, 0);
  }

  @DontInline @Hidden
  public static void enter(int tag) {
    record(tag, 0, null, 0, 0);
  }

  @DontInline @Hidden
  public static void mark(int tag) {
    record(tag, 0, null, 0, 0);
  }

  /** Null is a monitor that is about to be refused. */
  @DontInline @Hidden
  public static void object(Object object, int tag) {
    if (object != null) record(tag, 1, object, 0, 0);
  }

  @DontInline @Hidden
  public static void allocate(Object object, int tag) {
    record(tag, 3, object, 0, 0);
  }

  @DontInline @Hidden
  public static void array(int length, Object array, int tag) {
    record(tag, 3, array, 0, length);
  }

  @DontInline @Hidden
  public static void acquire(Object monitor, int tag) {
    long lane = WiretapLane.current(tag);
    if (lane == 0) return;
    long id = WiretapIds.of(monitor, lane);
    WiretapLane.append(lane, tag, 2, id, WiretapLane.nextInOrder(id), 0);
  }

  /** For waits and notifications. Monitors that no event has named are the JDK's own business. */
  @Hidden
  static void monitor(Object monitor, int tag, boolean acquires) {
    if (!WiretapIds.has(monitor)) return;
    if (acquires) acquire(monitor, tag);
    else object(monitor, tag);
  }

  /** The bits of {@code takenIf} stand for less, equal and greater, from the lowest. */
  @DontInline @Hidden
  public static void branch(int left, int right, int takenIf, int tag) {
    // Long.signum may be traced.
    long difference = (long) left - right;
    int outcome = (int) (difference >> 63 | -difference >>> 63) + 1;
    recordBranch(tag, takenIf >> outcome & 1);
  }

  @DontInline @Hidden
  public static void branch(Object left, Object right, int takenIf, int tag) {
    recordBranch(tag, takenIf >> (left == right ? 1 : 0) & 1);
  }

  @DontInline @Hidden
  public static void value(int value, int tag) {
    record(tag, 2, null, value, 0);
  }

  @DontInline @Hidden
  public static void value(long value, int tag) {
    record(tag, 2, null, value, 0);
  }

  @DontInline @Hidden
  public static void value(float value, int tag) {
    record(tag, 2, null, bits(value), 0);
  }

  @DontInline @Hidden
  public static void value(double value, int tag) {
    record(tag, 2, null, Double.doubleToRawLongBits(value), 0);
  }

  @DontInline @Hidden
  public static void value(Object value, int tag) {
    recordReference(tag, 2, null, value, 0);
  }

  @DontInline @Hidden
  public static void field(Object object, int value, int tag) {
    record(tag, 2, object, value, 0);
  }

  @DontInline @Hidden
  public static void field(Object object, long value, int tag) {
    record(tag, 2, object, value, 0);
  }

  @DontInline @Hidden
  public static void field(Object object, float value, int tag) {
    record(tag, 2, object, bits(value), 0);
  }

  @DontInline @Hidden
  public static void field(Object object, double value, int tag) {
    record(tag, 2, object, Double.doubleToRawLongBits(value), 0);
  }

  @DontInline @Hidden
  public static void field(Object object, Object value, int tag) {
    recordReference(tag, 2, object, value, 0);
  }

  @DontInline @Hidden
  public static void element(Object array, int index, int value, int tag) {
    record(tag, 3, array, value, index);
  }

  @DontInline @Hidden
  public static void element(Object array, int index, long value, int tag) {
    record(tag, 3, array, value, index);
  }

  @DontInline @Hidden
  public static void element(Object array, int index, float value, int tag) {
    record(tag, 3, array, bits(value), index);
  }

  @DontInline @Hidden
  public static void element(Object array, int index, double value, int tag) {
    record(tag, 3, array, Double.doubleToRawLongBits(value), index);
  }

  @DontInline @Hidden
  public static void element(Object array, int index, Object value, int tag) {
    recordReference(tag, 3, array, value, index);
  }

  @DontInline @Hidden
  public static void argument(Object object, int index, int tag) {
    if (object != null) record(tag, 3, object, 0, index);
  }

  @DontInline @Hidden
  public static void cloned(Object array, Object copy, int readTag) {
    int length = Array.getLength(array);
    element(array, 0, length, readTag);
    element(copy, 0, length, readTag + NEXT_KIND);
  }

  @DontInline @Hidden
  public static void raw(Object base, long offset, int tag) {
    WiretapPlaces.record(base, offset, tag);
  }

  @DontInline @Hidden
  public static void raw(boolean hasWritten, Object base, long offset, int readTag) {
    WiretapPlaces.record(base, offset, hasWritten ? readTag + NEXT_KIND : readTag);
  }

  @DontInline @Hidden
  public static void handleBase(Object base, int tag) {
    if (Thread.currentThread() == holder) WiretapPlaces.recordPart(base, 0, tag);
  }

  @DontInline @Hidden
  public static void handleOffset(long offset, int tag) {
    if (Thread.currentThread() == holder) WiretapPlaces.recordPart(null, offset, tag);
  }

  @DontInline @Hidden
  public static void synchronise(Object object, Object other, int role, int tag) {
    recordReference(tag, 3, object, other, role);
  }

  @DontInline @Hidden
  public static void attempted(boolean succeeded, Object lock, Object other, int role, int tag) {
    synchronise(lock, other, succeeded ? role : INSPECT_ROLE, tag);
  }

  @DontInline @Hidden
  public static void usesClass(int tag) {
    if (Thread.currentThread() != holder) return;
    long use = WiretapLane.threadId() << 32 ^ tag;
    if (CLASS_USES[tag & CLASS_USES.length - 1] == use) return;
    CLASS_USES[tag & CLASS_USES.length - 1] = use;
    record(tag, 3, null, 0, USE_CLASS_ROLE);
  }

  @ForceInline @Hidden
  private static long bits(float value) {
    return Float.floatToRawIntBits(value) & 0xffffffffL;
  }

  /** The count of words must be that of the tag's kind in the agent's {@code events/packed.rs}. */
  @ForceInline @Hidden
  private static void record(int tag, int words, Object object, long value, int index) {
    long lane = WiretapLane.current(tag);
    if (lane != 0) WiretapLane.append(lane, tag, words, WiretapIds.of(object, lane), value, index);
  }

  @ForceInline @Hidden
  private static void recordReference(int tag, int words, Object object, Object value, int index) {
    long lane = WiretapLane.current(tag);
    if (lane == 0) return;
    WiretapLane.append(lane, tag, words, WiretapIds.of(object, lane), WiretapIds.of(value, lane), index);
  }

  /** A taken branch has a code of its own, with all bits set. */
  @ForceInline @Hidden
  private static void recordBranch(int tag, int taken) {
    record(tag | -taken << SUBJECT_BITS, 0, null, 0, 0);
  }

  /** Answers the JVM's request for this class, so that the program's own loaders never see it. */
  @Hidden
  public static Class<?> shimNamed(String name) {
    return "java.lang.Wiretap".equals(name) ? Wiretap.class : null;
  }

  /** Gives a new loader its hash now: the JVM would otherwise do so at a moment of its own choosing. */
  @Hidden
  public static void loaderCreated(Object loader) {
    System.identityHashCode(loader);
  }

  @ForceInline @Hidden
  public static void makesReference() {
    if (Thread.currentThread() == holder) WiretapTicket.ask();
  }

  @Hidden
  public static void registersCleanup() {
    if (Thread.currentThread() == holder) WiretapTicket.askForCleanup();
  }

  @ForceInline @Hidden
  public static void referenceMade(Object reference, Object referent) {
    if (Thread.currentThread() == holder) WiretapTicket.made(reference, referent);
  }

  @Hidden
  public static ReferenceQueue<?> mapQueue(ReferenceQueue<?> usual) {
    return Thread.currentThread() == holder ? WiretapTicket.queueFor(usual, false) : usual;
  }

  @Hidden
  public static ReferenceQueue<?> cleanerQueue(ReferenceQueue<?> usual) {
    return Thread.currentThread() == holder ? WiretapTicket.queueFor(usual, true) : usual;
  }

  @ForceInline @Hidden
  public static void looks(Object receiver) {
    WiretapTicket ticket = WiretapTicket.of(receiver);
    if (ticket != null && Thread.currentThread() == holder) ticket.look();
  }

  @ForceInline @Hidden
  public static void got(Object receiver, Object result) {
    WiretapTicket ticket = WiretapTicket.of(receiver);
    if (ticket != null && Thread.currentThread() == holder) ticket.looked(result == null);
  }

  /** Follows {@code refersTo}. Comparing with a live object tells nothing of the collector. */
  @ForceInline @Hidden
  public static void compared(Object receiver, Object other, boolean isSame) {
    got(receiver, isSame ? other : receiver);
  }

  @Hidden
  public static void enqueues(Object receiver) {
    WiretapTicket ticket = WiretapTicket.of(receiver);
    if (ticket != null) ticket.revoke();
  }

  /**
   * Takes a reference queue's lock ahead of {@code poll}. The JVM's unscheduled threads hold it now and then, and
   * parking for them would be a hand-over that no replay repeats.
   */
  @Hidden
  public static void seizeLock(Object lock) {
    // This gives up after seconds, in case the holder needs the turn.
    for (int tries = 0; tries < 1 << 30 && !((ReentrantLock) lock).tryLock(); tries++) {}
  }

  /** Leaves only the hold that {@code poll} has taken since. */
  @Hidden
  public static void leaveSeizedLock(Object lock) {
    if (((ReentrantLock) lock).getHoldCount() > 1) ((ReentrantLock) lock).unlock();
  }

  /** Until the matching {@link #unpause}, nothing that this thread does is counted or logged. */
  @Hidden public static native void pause();

  @Hidden public static native void unpause();

  /** Until the matching {@link #comeBack}, this thread is not scheduled, and no other runs. */
  @Hidden public static native void withdraw();

  @Hidden public static native void comeBack();

  @Hidden public static native void virtualThreadStarts(Object thread);

  @Hidden public static native void virtualThreadYields(Object thread);

  @Hidden public static native void joined(Object thread);

  @Hidden public static native void sighted(Object thread, boolean evenAlive);

  @Hidden public static native void finalizerMade(Object finalizer, Object object);

  @Hidden public static native void finalizerBegins(Object finalizer);

  @Hidden public static native void finalizerEnds();

  @Hidden public static native void awaitFinalizers();

  @Hidden public static native void threadMade(Object thread);

  @Hidden public static native long figure(long real);

  @Hidden public static native void signalArrives(int number);

  @Hidden public static native void signalDispatched();

  @Hidden public static native void lookedUp(Object type, int site);

  /** A test framework's report. The agent's {@code marks} says what the operands are for each {@code kind}. */
  @Hidden public static native void testEvent(Object first, Object second, int kind);

  @Hidden public static native void uncaught(Object exception);

  /** Null stands for all variables. */
  @Hidden public static native void variableRead(String name);

  /** For class files too old to load a class constant. */
  @Hidden public static native Object callerClass();

  @Hidden private static native void entered(int method, Object receiver, int label);

  @Hidden private static native void shutLatch();

  @Hidden private static native void firstReturn(int site);

  @Hidden private static native void sliceEnded();

  @Hidden private static native void trapped(Object base, int index, int place);

  /** Binds the shim's other native methods. The JVM warns if that is done from outside a boot class. */
  private static native void link();
}
