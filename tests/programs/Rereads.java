/** One thread reads a field twice while another keeps changing it. */
public class Rereads extends Thread {
    int value;

    @Override
    public void run() {
        for (int i = 0; i < 100_000; i++) value++;
    }

    public static void main(String[] args) throws InterruptedException {
        Rereads writer = new Rereads();
        writer.start();
        boolean torn = false;
        for (int i = 0; i < 100_000; i++) torn |= writer.value != writer.value;
        writer.join();
        System.out.println("torn: " + torn);
    }
}
