// A counterexample that does not replay is not reported.
class Main {
    public static void main(String[] args) {
        assert System.nanoTime() != 12345;
    }
}
