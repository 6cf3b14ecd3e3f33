public class Wrapped {
    static class Failure extends Exception { Failure(Throwable t) { super(t); } }
    static void parse(Log log, String s) { log.write(Integer.parseInt(s)); }
    public static void main(String[] args) {
        Log log = new Log();
        log.open();
        try {
            try { parse(log, "x"); } catch (NumberFormatException e) { log.close(); throw new Failure(e); }
            log.close();
        } catch (Failure | IllegalStateException e) {
            System.err.println(e.getCause());
        }
    }
}
