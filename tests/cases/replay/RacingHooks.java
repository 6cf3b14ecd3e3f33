// min-jdk: 8
// Shutdown hooks start in the order of their identity hashes, from a thread of the launcher's, and then race.

public class RacingHooks extends Scaffold {
    static long shared;

    static void hook(int id) {
        for (int i = 0; i < 100_000; i++) shared = shared * 31 + id;
        result("hook " + id + " saw " + shared);
    }

    public static void main(String[] args) {
        for (int i = 1; i <= 4; i++) {
            int id = i;
            Runtime.getRuntime().addShutdownHook(new Thread(() -> hook(id)));
        }
        new Thread(() -> hook(0)).start();
    }
}
