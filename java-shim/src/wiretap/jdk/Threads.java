package wiretap.jdk;

/** {@code Thread}, as the classes of its own package see it. */
public final class Threads {
  private Threads() {}

  /** The platform thread that runs the current thread. */
  public static native Thread currentCarrierThread();
}
