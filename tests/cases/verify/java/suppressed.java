// Closing a resource keeps the first exception, and notes the second.
class Door implements AutoCloseable {
    public void close() {
        throw new ClassCastException();
    }
}
class Main {
    public static void main(String[] args) {
        try (Door door = new Door()) {
            throw new IllegalStateException("first");
        } catch (RuntimeException e) {
            assert e.getMessage().equals("first") && e.getSuppressed().length == 1;
        }
    }
}
