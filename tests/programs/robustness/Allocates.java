import java.lang.reflect.Field;

/** Makes as many objects as it is told, and keeps a few. A second argument is the id to go on from. */
public class Allocates {
    static Object shown;

    public static void main(String[] args) throws Exception {
        long count = Long.parseLong(args[0]);
        Object[] kept = new Object[16];
        for (int part = 0; part < kept.length; part++) {
            kept[part] = make(count / kept.length);
            shown = kept[part];
            if (part == 0 && args.length > 1) skipTo(Long.parseLong(args[1]));
        }
        System.gc();
        for (Object object : kept) shown = object;
    }

    static Object make(long count) {
        Object latest = null;
        for (long i = 0; i < count; i++) latest = new byte[0];
        return latest;
    }

    /** Sets the agent's counter, whose address is a constant of the shim. */
    static void skipTo(long id) throws Exception {
        Field address = Class.forName("java.lang.WiretapIds").getDeclaredField("NEXT_ID");
        Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        address.setAccessible(true);
        unsafe.setAccessible(true);
        unsafe.getType().getMethod("putLong", long.class, long.class).invoke(unsafe.get(null), address.get(null), id);
    }
}
