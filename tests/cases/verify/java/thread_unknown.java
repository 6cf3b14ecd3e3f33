// Threads are not modelled.
class Main {
    public static void main(String[] args) {
        new Thread(() -> { assert false; }).start();
    }
}
