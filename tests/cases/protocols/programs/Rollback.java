import wiretap.annotations.Protocol;

@Protocol("try {begin; rec X. {update; X commit; end}} except {rollback; end}")
class Tx {
    void begin() { }
    void update(int v) { if (v > 100) throw new IllegalArgumentException("too much: " + v); }
    void commit() { }
    void rollback() { }
}

public class Rollback {
    public static void main(String[] args) {
        for (int amount : new int[] {10, 500}) {
            Tx tx = new Tx();
            try {
                tx.begin();
                tx.update(amount);
                tx.commit();
            } catch (IllegalArgumentException e) {
                tx.rollback();
            }
        }
    }
}
