// Loops that end in a comparison of longs or doubles, and run long enough for each compiler to take them over.
public class LongLoops {
  public static void main(String[] args) {
    long count = 0;
    do {
      count++;
    } while (count < 400_000L);
    double sum = 0;
    do {
      sum += 0.5;
    } while (sum < 200_000.0);
  }
}
