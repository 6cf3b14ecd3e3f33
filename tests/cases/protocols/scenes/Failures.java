import java.io.IOException;

public class Failures {
    private static void fail(String[] args) throws IOException {
        if (args.length == 0) throw new IOException();
    }

    public static void closedInFinally(String[] args) {
        Log log = Log.opened();
        try {
            try {
                fail(args);
                log.write(1);
            } finally {
                log.close();
            }
        } catch (IOException e) {
            System.out.print("");
        }
    }

    public static void closeSkipped(String[] args) {
        Log log = new Log(); // unfinished
        try {
            log.open();
            fail(args);
            log.close();
        } catch (IOException e) {
            System.out.print("");
        }
    }

    public static void closedTwice(String[] args) {
        Log log = Log.opened();
        try {
            log.close();
            Integer.parseInt("x");
        } catch (NumberFormatException e) {
            log.close(); // illegal-call
        }
    }

    public static void uncaughtIsExempt(String[] args) {
        Log log = Log.opened();
        if (args.length > 0) throw new IllegalStateException();
        log.close();
    }

    public static void failingExitIsExempt(String[] args) {
        Log log = Log.opened();
        if (args.length > 0) System.exit(2);
        log.close();
    }

    public static void exitLeavesItOpen(String[] args) {
        Resource resource = new Resource(); // static unfinished
        if (args.length > 0) System.exit(0);
        resource.close();
    }

    public static void withResources(String[] args) {
        Resource kept = null;
        try (Resource first = new Resource(); Resource second = new Resource()) {
            kept = second;
            first.use();
            fail(args);
        } catch (IOException e) {
            kept.use(); // illegal-call
        }
    }

    private static void stageAndFail(Upload upload, String[] args) throws IOException {
        upload.stage();
        fail(args);
    }

    public static void calledInACallee(String[] args) {
        Upload upload = new Upload();
        try {
            stageAndFail(upload, args);
            upload.publish();
        } catch (IOException e) {
            upload.discard();
        }
        upload.archive();
    }

    public static void notCalledInTheBlock(String[] args) {
        Upload upload = new Upload();
        upload.stage();
        try {
            fail(args);
        } catch (IOException e) {
            System.out.print("");
        }
        upload.publish();
        upload.archive();
    }

    public static void publishedAfterAFailure(String[] args) {
        Upload upload = new Upload();
        try {
            stageAndFail(upload, args);
        } catch (IOException e) {
            System.out.print("");
        }
        upload.publish(); // illegal-call
        upload.archive();
    }

    public static void otherHandler(String[] args) {
        Log log = Log.opened();
        try {
            fail(args);
        } catch (IllegalStateException e) {
            log.open();
        } catch (IOException e) {
            log.write(1);
        }
        log.close();
    }

    public static void thrownByTheJvm(String[] args) {
        Log log = new Log();
        try {
            int size = 10 / args.length + args[1].length();
            log.open();
        } catch (ArithmeticException e) {
            log.write(1); // illegal-call
        } catch (ArrayIndexOutOfBoundsException e) {
            log.write(2); // static illegal-call
        }
        log.close();
    }

    static class Fragile extends Log {
        Fragile() { throw new IllegalStateException(); }
    }

    public static void neverMade(String[] args) {
        try {
            new Fragile();
        } catch (IllegalStateException e) {
            System.out.print("");
        }
    }

    static class Carrier extends RuntimeException {
        final Log log;

        Carrier(Log log) { super("carried"); this.log = log; }
    }

    public static void carriedByTheException(String[] args) {
        try {
            throw new Carrier(Log.opened());
        } catch (Carrier e) {
            e.getMessage();
            e.log.close();
        }
    }
}
