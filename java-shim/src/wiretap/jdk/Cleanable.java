package wiretap.jdk;

/** {@code Cleaner.Cleanable}, from JDK 9. */
public interface Cleanable {
  void clean();
}
