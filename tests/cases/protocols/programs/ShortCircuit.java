// expect: violation at line 18
@interface Protocol { String value(); }

@Protocol("rec X. {more; [{take; X}, end]}")
class Cursor {
    private int left;
    Cursor(int n) { left = n; }
    boolean more() { return left > 0; }
    int take() { return left--; }
}

public class ShortCircuit {
    public static void main(String[] args) {
        Cursor a = new Cursor(2), b = new Cursor(3);
        boolean x = a.more(), y = b.more();
        while (x || y) {
            if (x) { a.take(); x = a.more(); }
            if (y) { b.take(); y = b.more(); if (!y) b.more(); }
        }
    }
}
