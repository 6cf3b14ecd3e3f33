package wiretap.launcher;

/** A failure whose message is all that the user needs. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
        super(message);
    }
}
