import java.io.File;
import java.io.IOException;

/** Counts its runs in files, and exits with 3 in the run that its argument names. */
public class FailsInRun {
  public static void main(String[] arguments) throws IOException {
    int run = 1;
    while (!new File("run-" + run).createNewFile()) {
      run++;
    }
    System.exit(run == Integer.parseInt(arguments[0]) ? 3 : 0);
  }
}
