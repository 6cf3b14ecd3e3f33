/** Runs one method on a second thread. */
public class TwoThreads {
    static void work() {}

    public static void main(String[] args) {
        new Thread(TwoThreads::work).start();
    }
}
