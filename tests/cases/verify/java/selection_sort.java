// Sorts five symbolic ints.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        int[] a = new int[5];
        for (int i = 0; i < 5; i++) a[i] = Verifier.nondetInt();
        for (int i = 0; i < 5; i++) {
            int least = i;
            for (int j = i + 1; j < 5; j++) if (a[j] < a[least]) least = j;
            int t = a[i];
            a[i] = a[least];
            a[least] = t;
        }
        for (int i = 1; i < 5; i++) assert a[i - 1] <= a[i];
    }
}
