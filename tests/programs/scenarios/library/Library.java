package library;

/** A class that tells what the manifest of its jar says. */
public class Library {
    @Override
    public String toString() {
        return "library " + Library.class.getPackage().getImplementationVersion();
    }
}
