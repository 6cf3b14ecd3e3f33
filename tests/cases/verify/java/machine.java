// An endless loop over an object's state.
import org.sosy_lab.sv_benchmarks.Verifier;

class Gate {
    int inside;
    void enter() {
        if (inside < 10) inside++;
    }
    void leave() {
        if (inside > 0) inside--;
    }
}
class Main {
    public static void main(String[] args) {
        Gate gate = new Gate();
        while (true) {
            if (Verifier.nondetBoolean()) gate.enter();
            else gate.leave();
            assert gate.inside >= 0 && gate.inside <= 10;
        }
    }
}
