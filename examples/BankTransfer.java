import java.util.Arrays;
import java.util.Random;

/** Tellers move money between accounts without a lock, so now and then one overwrites another's update. */
public class BankTransfer {
    static final int TELLERS = 4;
    static final int TRANSFERS_EACH = 50_000;

    static class Account {
        long balance = 1_000_000;
    }

    static void transfer(Account from, Account to, int amount) {
        // The race: between reading a balance and writing it back, another teller may change it.
        from.balance -= amount;
        to.balance += amount;
    }

    static void serveCustomers(Account[] accounts) {
        Random random = new Random();
        for (int i = 0; i < TRANSFERS_EACH; i++) {
            Account from = accounts[random.nextInt(accounts.length)];
            Account to = accounts[random.nextInt(accounts.length)];
            transfer(from, to, 1 + random.nextInt(100));
        }
    }

    static long[] balances(Account[] accounts) {
        return Arrays.stream(accounts).mapToLong(account -> account.balance).toArray();
    }

    public static void main(String[] args) throws InterruptedException {
        Account[] accounts = {new Account(), new Account(), new Account()};
        long opening = Arrays.stream(balances(accounts)).sum();

        Thread[] tellers = new Thread[TELLERS];
        for (int i = 0; i < TELLERS; i++) {
            tellers[i] = new Thread(() -> serveCustomers(accounts), "teller-" + i);
            tellers[i].start();
        }
        for (Thread teller : tellers) teller.join();

        long closing = Arrays.stream(balances(accounts)).sum();
        System.out.println("Balances: " + Arrays.toString(balances(accounts)));
        System.out.println("Total: " + closing + ", and " + opening + " at opening");
        if (closing == opening) {
            System.out.println("No money was lost this time.");
        } else {
            String verb = closing < opening ? "lost" : "invented";
            System.out.println("The race " + verb + " " + Math.abs(closing - opening) + " coins.");
        }
    }
}
