package java.lang.ref;

import wiretap.jdk.Cleanable;
import wiretap.jdk.DontInline;
import wiretap.jdk.ForceInline;
import wiretap.jdk.Hidden;

/**
 * Stands in for the queue of one of the program's references, and so hears when the collector has cleared it.
 *
 * <p>The agent's {@code replay/references.rs} explains the scheme. Only the thread whose turn it is calls the
 * static methods.
 */
public final class WiretapTicket extends wiretap.jdk.ReferenceQueue {
  private static final long FOR_GOOD = Long.MAX_VALUE;

  /** Set by the agent. */
  private static boolean isReplay;

  /** Whether the program is about to make a reference, a weak map or a cleaner. */
  private static boolean isAsked;

  /** Whether that reference is for the JDK's common cleaner, whose thread is not scheduled. */
  private static boolean isAskedForCleanup;

  private static long count;

  private final Object reference;
  private final wiretap.jdk.ReferenceQueue queue;
  private final long number = ++count;

  /** How often the program has looked at the reference. */
  private long looks;

  /** In a replay, how many looks find the object. */
  private long looksAllowed = FOR_GOOD;

  /** In a replay, keeps the object alive for those looks. */
  private Object pin;

  private boolean wasSeenCleared;

  /** Whether whoever delivers the reference does the common cleaner's work. */
  private boolean isCleanup;

  @Hidden
  private WiretapTicket(Object reference, wiretap.jdk.ReferenceQueue queue) {
    this.reference = reference;
    this.queue = queue;
  }

  @ForceInline @Hidden
  public static void ask() {
    isAsked = true;
  }

  @Hidden
  public static void askForCleanup() {
    isAsked = isAskedForCleanup = true;
  }

  /** The queue for a new weak map or cleaner. */
  @Hidden
  public static ReferenceQueue<?> queueFor(ReferenceQueue<?> usual, boolean isCleaner) {
    if (!isAsked) return usual;
    isAsked = false;
    if (isCleaner) cleanerMade();
    return new WiretapQueue();
  }

  @ForceInline @Hidden
  public static void made(Object reference, Object referent) {
    if (isAsked || (Object) ((wiretap.jdk.Reference) reference).queue instanceof WiretapQueue) {
      issue(reference, referent);
    }
  }

  @DontInline @Hidden
  private static void issue(Object reference, Object referent) {
    boolean isCleanup = isAskedForCleanup;
    isAsked = isAskedForCleanup = false;
    if (referent == null) return;
    WiretapTicket ticket = new WiretapTicket(reference, ((wiretap.jdk.Reference) reference).queue);
    ticket.isCleanup = isCleanup;
    ((wiretap.jdk.Reference) reference).queue = ticket;
    // The collector must not clear the reference before it has its ticket.
    ticket.pin = referent;
    if (isReplay) ticket.looksAllowed = ticket.plan();
    else ticket.pin = null;
    if (ticket.looksAllowed == 0) ticket.loosen();
  }

  /** The ticket of an object whose {@code get} is called, which need not be a reference. */
  @ForceInline @Hidden
  public static WiretapTicket of(Object receiver) {
    Object queue = receiver instanceof Reference ? ((wiretap.jdk.Reference) receiver).queue : null;
    return queue instanceof WiretapTicket ? (WiretapTicket) queue : null;
  }

  @Hidden
  public void look() {
    if (!wasSeenCleared && ++looks > looksAllowed) clear(reference);
  }

  /** Follows a look. An overriding {@code get} may find nothing while the object is there. */
  @Hidden
  public void looked(boolean foundNothing) {
    if (wasSeenCleared) return;
    if (foundNothing && seenCleared(reference, number, looks - 1)) {
      wasSeenCleared = true;
      pin = null;
    } else if (looks == looksAllowed) {
      loosen();
    }
  }

  /**
   * The recording's collector may have freed the object from now on, so this one must be able to. A look that has no
   * probe, as through reflection, still finds the object while there is memory to spare.
   */
  @Hidden
  private void loosen() {
    boolean hasOnlyProbedLooks = (Object) queue instanceof WiretapQueue;
    pin = reference instanceof WeakReference && !hasOnlyProbedLooks ? new SoftReference<Object>(pin) : null;
  }

  /** Gives the reference its own queue back. Says whether it still had this ticket. */
  @Hidden
  public boolean revoke() {
    if (((wiretap.jdk.Reference) reference).queue != this) return false;
    ((wiretap.jdk.Reference) reference).queue = queue;
    return true;
  }

  /** The JVM calls this, at any moment. */
  @Override @Hidden
  public boolean enqueue(Reference<?> cleared) {
    if (!isReplay) collected();
    return true;
  }

  /** The agent calls this, at a moment that is in the schedule. */
  @Hidden
  private boolean deliver() {
    if (!revoke()) return false;
    clear(reference);
    if (!isCleanup) return queue.enqueue((Reference<?>) reference);
    ((Cleanable) reference).clean();
    return true;
  }

  @Hidden private native long plan();

  @Hidden private native void collected();

  @Hidden private static native boolean seenCleared(Object reference, long number, long looksThatFound);

  /** Unlike the method of this name, it runs none of the program's code. */
  @Hidden private static native void clear(Object reference);

  @Hidden private static native void cleanerMade();
}
