// Printing and messages cost nothing.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        long x = Verifier.nondetLong();
        System.out.println("x is " + x + " or " + (x / 3.0));
        assert x != 1L << 40 : "bad " + x;
    }
}
