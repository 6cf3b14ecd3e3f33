import wiretap.annotations.Protocol;

@Protocol("rec X. {read; X close; end}")
class Source implements AutoCloseable {
    private int n;
    int read() throws java.io.IOException { if (++n > 2) throw new java.io.IOException("gone"); return n; }
    @Override public void close() { }
}

public class Resources {
    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            try (Source a = new Source(); Source b = new Source()) { new Source().read(); // unfinished
                while (a.read() > 0) b.read();
            } catch (java.io.IOException e) {
                System.out.println("failed: " + e.getMessage());
            }
        }
    }
}
