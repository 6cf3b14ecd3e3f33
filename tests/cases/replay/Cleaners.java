// min-jdk: 11
// java-options: -Xmn2m -XX:MaxDirectMemorySize=4m
// Cleaning actions change state that the main thread reads, and direct buffers fit only if earlier ones are freed.

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;

public class Cleaners extends Scaffold {
    static volatile long digest;
    static volatile int cleaned;
    static byte[] garbage;

    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        CountDownLatch done = new CountDownLatch(5);
        for (int i = 0; i < 5; i++) {
            int id = i;
            Cleaner.Cleanable cleanable = cleaner.register(new Object(), () -> {
                result(id + " in " + Thread.currentThread().getName());
                done.countDown();
            });
            if (id == 2) cleanable.clean();
        }
        System.gc();
        done.await();

        long seen = System.nanoTime();
        for (int i = 0; cleaned < 500; i++) {
            int id = i;
            cleaner.register(new Object(), () -> {
                digest = digest * 31 + id;
                cleaned++;
            });
            garbage = new byte[4096];
            seen = seen * 31 + digest;
        }
        result(seen);

        for (int i = 0; i < 8; i++) seen += ByteBuffer.allocateDirect(1 << 20).putLong(0, digest).getLong(0);
        result(seen);
    }
}
