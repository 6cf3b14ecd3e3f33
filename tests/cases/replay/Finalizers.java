// min-jdk: 8
// java-options: -Xmn2m
// Finalizers change state that the main thread reads, whenever the collector gets to their objects.

public class Finalizers extends Scaffold {
    static long digest;
    static int finalized;
    static byte[] garbage;

    final int id;

    Finalizers(int id) {
        this.id = id;
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
        digest = digest * 31 + id;
        finalized++;
    }

    public static void main(String[] args) {
        long seen = System.nanoTime();
        for (int id = 0; finalized < 2_000; id++) {
            new Finalizers(id);
            garbage = new byte[2048];
            seen = seen * 31 + digest;
        }
        result(seen);
    }
}
