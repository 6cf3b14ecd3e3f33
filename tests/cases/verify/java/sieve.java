// A long concrete computation.
class Main {
    public static void main(String[] args) {
        boolean[] composite = new boolean[5000];
        int primes = 0;
        for (int i = 2; i < 5000; i++) {
            if (composite[i]) continue;
            primes++;
            for (int j = 2 * i; j < 5000; j += i) composite[j] = true;
        }
        assert primes == 669;
    }
}
