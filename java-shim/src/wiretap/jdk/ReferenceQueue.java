package wiretap.jdk;

/** What the package {@code java.lang.ref} sees of a queue. */
public class ReferenceQueue {
  public ReferenceQueue() {}

  public native boolean enqueue(java.lang.ref.Reference<?> reference);
}
