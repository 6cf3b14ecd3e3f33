/** Prints one environment variable. */
public class ReadsVariable {
    public static void main(String[] args) {
        System.out.println(System.getenv("WANTED"));
    }
}
