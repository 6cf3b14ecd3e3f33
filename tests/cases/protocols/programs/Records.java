public class Records {
    record Pair(Log left, Log right) { Pair swapped() { return new Pair(right, left); } }
    public static void main(String[] args) {
        Pair p = new Pair(new Log(), new Log());
        p.left().open();
        p.right().open();
        Pair q = p.swapped();
        System.out.println(q.equals(p));
        Object o = q.left();
        if (o instanceof Log l) l.close();
        p.left().close();
    }
}
