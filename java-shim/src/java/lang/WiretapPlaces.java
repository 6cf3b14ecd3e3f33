package java.lang;

import wiretap.jdk.Hidden;

/**
 * Records an access by {@code Unsafe} under the name that bytecode would give its place.
 *
 * <p>Only the thread whose turn it is records, so the state here needs no lock.
 */
final class WiretapPlaces {
  private static final int OFFSET_BITS = 20;
  private static final int PAGE_BITS = 12;

  private static final long[] QUESTIONS = new long[1024];
  private static final long[] ANSWERS = new long[QUESTIONS.length];

  private static Object pendingBase;
  private static long pendingOffset;

  private WiretapPlaces() {}

  /** Takes a field's base or its offset, in either order, and records the access once it has both. */
  @Hidden
  static void recordPart(Object base, long offset, int tag) {
    if (base != null) pendingBase = base;
    else pendingOffset = offset;
    if (pendingBase == null || pendingOffset == 0) return;
    record(pendingBase, pendingOffset, tag);
    pendingBase = null;
    pendingOffset = 0;
  }

  @Hidden
  static void record(Object base, long offset, int tag) {
    long lane = WiretapLane.current(tag);
    if (lane == 0) return;
    long object = WiretapIds.of(base, lane);
    long field = 0;
    long index = offset;
    if (base == null) {
      index >>>= PAGE_BITS;
    } else if (base.getClass().isArray()) {
      long layout = lookUp(WiretapIds.classOf(base), base, 0);
      index = offset - (layout >> 8) >> (layout & 0xff);
    } else {
      boolean isStatic = base instanceof Class;
      field = lookUp(isStatic ? ~object : WiretapIds.classOf(base), base, offset);
      if (field != 0) index = 0;
      if (field != 0 && isStatic) object = 0;
    }
    WiretapLane.append(lane, tag, 3, object, field, (int) index);
  }

  @Hidden
  private static long lookUp(long type, Object base, long offset) {
    long question = type << OFFSET_BITS ^ offset;
    int slot = (int) (question * 0x9e3779b97f4a7c15L >>> 54);
    if (QUESTIONS[slot] != question) {
      ANSWERS[slot] = locate(base, offset);
      QUESTIONS[slot] = question;
    }
    return ANSWERS[slot];
  }

  /** One more than a field's id, or 0. For an array: its first element's offset, above 8 bits of scale. */
  @Hidden private static native long locate(Object base, long offset);
}
