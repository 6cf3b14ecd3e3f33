/** Calls two methods until the JIT has compiled them, and then a third for the first time. */
public class Warms {
  public static void main(String[] args) {
    int sum = 0;
    for (int i = 0; i < 20_000; i++) sum += outer(i);
    if (sum != 0) late();
  }

  static int outer(int value) {
    return inner(value) + 1;
  }

  static int inner(int value) {
    return value & 7;
  }

  static void late() {}
}
