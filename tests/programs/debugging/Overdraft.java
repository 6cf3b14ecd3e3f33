// Two threads write one field, with only a sleep between them.

public class Overdraft {
    static int balance;

    static void withdraw() {
        balance = -1; // the first
    }

    public static void main(String[] args) throws InterruptedException {
        new Thread(Overdraft::withdraw).start();
        Thread.sleep(300);
        balance = -2; // the second
    }
}
