// expect: fails
// failure: assertion
// Nothing but the return of one synchronized method and the call of the next lies between check and act.

public class SynchronizedSteps {
    int stock = 1;

    synchronized boolean hasAny() {
        return stock > 0;
    }

    synchronized void take() {
        stock--;
    }

    void buy() {
        if (hasAny()) take();
    }

    public static void main(String[] args) throws Exception {
        System.out.println("start");
        SynchronizedSteps shop = new SynchronizedSteps();
        Thread other = new Thread(shop::buy);
        other.start();
        shop.buy();
        other.join();
        if (shop.stock < 0) throw new AssertionError("sold twice");
        System.out.println("ok");
    }
}
