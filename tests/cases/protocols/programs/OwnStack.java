public class OwnStack {
    static class Stack<T> {
        private Object[] items = new Object[2];
        private int size;
        void push(T t) { if (size == items.length) items = java.util.Arrays.copyOf(items, size * 2); items[size++] = t; }
        @SuppressWarnings("unchecked") T pop() { return (T) items[--size]; }
        boolean isEmpty() { return size == 0; }
    }
    public static void main(String[] args) {
        Stack<Log> s = new Stack<>();
        for (int i = 0; i < 5; i++) { Log l = new Log(); l.open(); s.push(l); }
        Log last = null;
        while (!s.isEmpty()) (last = s.pop()).close();
    }
}
