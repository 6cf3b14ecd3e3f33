// Each thread wakes and goes to sleep again while the other sleeps, with no point in between.

public class Sleepers {
    public static void main(String[] args) throws InterruptedException {
        new Other().start();
        Thread.sleep(20); // first
        Thread.sleep(80); // third
    }

    static class Other extends Thread {
        @Override
        public void run() {
            try {
                Thread.sleep(60); // second
                Thread.sleep(80); // fourth
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
