package org.sosy_lab.sv_benchmarks;

import wiretap.Replay;

/** SV-COMP's source of inputs, as a replay provides it. */
public final class Verifier {
    private Verifier() {}

    public static void assume(boolean holds) {
        if (!holds) Runtime.getRuntime().halt(0);
    }

    public static boolean nondetBoolean() { return Replay.draw(Boolean.class); }
    public static byte nondetByte() { return Replay.draw(Byte.class); }
    public static char nondetChar() { return Replay.draw(Character.class); }
    public static short nondetShort() { return Replay.draw(Short.class); }
    public static int nondetInt() { return Replay.draw(Integer.class); }
    public static long nondetLong() { return Replay.draw(Long.class); }
    public static float nondetFloat() { return Replay.draw(Float.class); }
    public static double nondetDouble() { return Replay.draw(Double.class); }
    public static String nondetString() { return Replay.draw(String.class); }
}
