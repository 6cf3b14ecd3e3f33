/** One thread writes a field under a lock, and another reads it under none. */
public class Unguarded {
    static int stock, seen;

    static synchronized void deliver() {
        stock = 1;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread supplier = new Thread(Unguarded::deliver, "supplier");
        supplier.start();
        seen = stock;
        supplier.join();
    }
}
