/** A program for the original's files: an initialiser, dispatch, a callback, an exception and a second thread. */
public class Orchard {
    static final Tree FIRST = new Tree();

    static class Tree {
        int fruit() {
            return 1;
        }
    }

    static class Pear extends Tree {
        @Override
        synchronized int fruit() {
            return super.fruit() + 1;
        }

        @Override
        public String toString() {
            throw new IllegalStateException();
        }
    }

    static class Picker extends Thread {
        @Override
        public void run() {
            FIRST.fruit();
        }
    }

    static void fell() {}

    public static void main(String[] args) throws InterruptedException {
        Tree pear = new Pear();
        pear.fruit();
        try {
            String.valueOf(pear);
        } catch (IllegalStateException expected) {
            Thread picker = new Picker();
            picker.start();
            picker.join();
        }
    }
}
