import java.io.File;

/** Prints what a native method of its own returns, which differs from run to run. */
public class NativeId {
    static native int processId();

    @SuppressWarnings("restricted")
    public static void main(String[] args) {
        System.load(new File("libid.so").getAbsolutePath());
        System.out.println(processId());
    }
}
