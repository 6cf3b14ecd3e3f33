// Switches on an enum, a string and an int.
import org.sosy_lab.sv_benchmarks.Verifier;

enum Colour { RED, GREEN, BLUE }
class Main {
    public static void main(String[] args) {
        Colour c = Colour.values()[Verifier.nondetInt()];
        Verifier.assume(Colour.valueOf(c.name()) == c);
        int code = 0;
        switch (c) {
            case RED: code = 1;
            break;
            case BLUE: code = 5;
            break;
            default: code = 9;
        }
        switch (c.name()) {
            case "BLUE": code += 100;
            break;
            case "RED": code += 200;
        }
        assert code != 105;
    }
}
