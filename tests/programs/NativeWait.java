import java.io.File;

/** Blocks in a native method of its own until another thread, which starts later, releases it. */
public class NativeWait {
    static volatile boolean isAboutToWait;

    static native void await();

    static native void release();

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws InterruptedException {
        System.load(new File("libwait.so").getAbsolutePath());
        Thread helper = new Thread(() -> {
            while (!isAboutToWait) Thread.yield();
            release();
        });
        helper.start();
        isAboutToWait = true;
        await();
        helper.join();
        System.out.println("released");
    }
}
