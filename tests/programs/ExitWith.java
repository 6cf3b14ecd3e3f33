/** Exits with the status in its argument, or dies of an exception if that is not a number. */
public class ExitWith {
    public static void main(String[] args) {
        System.out.println("exiting with " + args[0]);
        System.exit(Integer.parseInt(args[0]));
    }
}
