import java.util.ArrayList;
import java.util.List;

/** One scan whose cost is quadratic in the argument, and one whose cost is linear in it. */
public class Grows {
  static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29};

  static List<Integer> distinct(int n) {
    List<Integer> seen = new ArrayList<>();
    for (int i = 0; i < n; i++) if (!seen.contains(i)) seen.add(i);
    return seen;
  }

  static int factors(int n) {
    int factors = 0;
    for (int i = 0; i < 20 * n; i++) for (int prime : PRIMES) if (i % prime == 0) factors++;
    return factors;
  }

  public static void main(String[] arguments) {
    int n = Integer.parseInt(arguments[0]);
    System.out.println(distinct(n).size() + factors(n));
  }
}
