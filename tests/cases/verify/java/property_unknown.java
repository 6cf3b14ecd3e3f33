// The JVM's own state is not modelled.
class Main {
    public static void main(String[] args) {
        assert System.getProperty("java.version") == null;
    }
}
