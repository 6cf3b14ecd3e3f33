// expect: fails
// failure: assertion
// The longer sleep is trusted to end after the shorter one's work.

public class SleepAsOrder {
    static volatile boolean isLoaded;

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        new Thread(() -> {
            try {
                Thread.sleep(100);
                isLoaded = true;
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }).start();
        Thread.sleep(1000);
        if (!isLoaded) throw new AssertionError("not loaded yet");
        System.out.println("ok");
    }
}
