package wiretap.jdk;

/** What the package {@code java.lang.ref} sees of a reference. */
public abstract class Reference {
  public volatile ReferenceQueue queue;

  private Reference() {}
}
