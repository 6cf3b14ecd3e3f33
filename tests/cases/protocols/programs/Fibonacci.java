public class Fibonacci {
    static int fib(Log log, int n) { log.write(n); return n < 2 ? n : fib(log, n - 1) + fib(log, n - 2); }
    static void hanoi(Log log, int n, int a, int b, int c) {
        if (n == 0) return;
        hanoi(log, n - 1, a, c, b);
        log.write(a);
        hanoi(log, n - 1, c, b, a);
    }
    public static void main(String[] args) {
        Log log = new Log();
        log.open();
        fib(log, 15);
        hanoi(log, args.length + 4, 1, 2, 3);
        log.close();
    }
}
