package wiretap.jdk;

/** Raw access to memory. */
public final class Unsafe {
  private Unsafe() {}

  public static native Unsafe getUnsafe();

  public native int getInt(Object base, long offset);

  public native long getLong(Object base, long offset);

  public native long getLongVolatile(Object base, long offset);

  public native void putLong(Object base, long offset, long value);

  public native void putInt(Object base, long offset, int value);

  public native boolean compareAndSetLong(Object base, long offset, long expected, long value);
}
