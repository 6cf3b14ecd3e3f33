public class ShortCircuit {
    public static void main(String[] args) {
        Cursor a = new Cursor(2), b = new Cursor(3);
        boolean x = a.more(), y = b.more();
        while (x || y) {
            if (x) { a.take(); x = a.more(); }
            if (y) { b.take(); y = b.more(); if (!y) b.more(); } // illegal-call
        }
    }
}
