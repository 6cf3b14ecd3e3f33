// The JVM's messages differ, but their text is not modelled.
class Main {
    static String message(int index) {
        try {
            return "" + new int[0][index];
        } catch (RuntimeException e) {
            return e.getMessage();
        }
    }
    public static void main(String[] args) {
        assert message(1).equals(message(2));
    }
}
