// Two threads print lines that differ from run to run. Then the program comes to the end that its argument names.

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Random;

public class Ending {
    static final long DAY_IN_MILLIS = 86_400_000;
    static volatile long turns;

    public static void main(String[] args) throws Exception {
        Thread other = new Thread(Ending::chatter);
        other.start();
        chatter();
        other.join();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook after " + turns)));
        System.out.println("ready");
        switch (args[0]) {
            case "halt": Runtime.getRuntime().halt(42); break;
            case "sleep": Thread.sleep(DAY_IN_MILLIS); break;
            case "read": System.in.read(); break;
            case "spin": while (true) turns++;
            case "crash": crash(); break;
            case "consume": consume(); break;
            default: throw new IllegalArgumentException(args[0]);
        }
    }

    static void chatter() {
        for (int i = 0; i < 3; i++) System.out.println(Thread.currentThread().getName() + " " + new Random().nextInt());
    }

    static void crash() throws ReflectiveOperationException {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        instance.getType().getMethod("putAddress", long.class, long.class).invoke(instance.get(null), 0L, 0L);
    }

    /** Reads 16 MiB that no history can compress, and prints less than 1 KiB. */
    static void consume() throws IOException {
        byte[] bytes = new byte[256 * 1024];
        try (DataInputStream noise = new DataInputStream(new FileInputStream("/dev/urandom"))) {
            for (turns = 0; turns < 64; turns++) {
                noise.readFully(bytes);
                System.out.println(turns + " " + bytes[0]);
            }
        }
    }
}
