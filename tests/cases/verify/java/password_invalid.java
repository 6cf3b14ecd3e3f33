// A symbolic string.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        String s = Verifier.nondetString();
        assert !(s.length() == 6 && s.startsWith("open") && s.substring(4).equals("up") && s.indexOf('e') == 2);
    }
}
