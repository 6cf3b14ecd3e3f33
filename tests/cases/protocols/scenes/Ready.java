import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.*;

public class Ready {
    private static final File FILE = new File("scratch");

    public static void iterators(String[] args) {
        List<String> words = new ArrayList<>(Arrays.asList("a", "b", "c"));
        for (Iterator<String> it = words.iterator(); it.hasNext(); ) {
            if (it.next().equals("b")) it.remove();
        }
        for (String arg : new TreeSet<>(words)) arg.length();
        Iterator<String> it = words.iterator();
        if (it.hasNext()) it.next();
        it.next(); // illegal-call
    }

    public static void wrappersCloseTheirFiles(String[] args) throws IOException {
        try (Writer out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FILE)))) {
            out.write("text");
        }
        try (Scanner in = new Scanner(new FileReader(FILE))) {
            in.next();
        }
        try (InputStream in = Files.newInputStream(FILE.toPath())) {
            new Properties().load(in);
        }
    }

    public static void neverClosed(String[] args) throws IOException {
        new PrintWriter(FILE).println(); // unfinished
        new BufferedReader(new FileReader(FILE)).readLine(); // unfinished
    }

    public static void nothingToClose(String[] args) throws IOException {
        new BufferedReader(new InputStreamReader(System.in));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.close();
        out.write(1);
    }

    public static void readAfterClose(String[] args) {
        try {
            Reader in = new StringReader("text");
            in.close();
            in.read(); // illegal-call
        } catch (IOException e) {
            System.out.print("");
        }
    }

    public static void balancedLock(String[] args) throws InterruptedException {
        Lock lock = new ReentrantLock();
        lock.lock();
        try {
            if (lock.tryLock()) lock.unlock();
        } finally {
            lock.unlock();
        }
    }

    public static void lockKept(String[] args) {
        Lock lock = new ReentrantLock();
        lock.lock(); // unfinished
        if (args.length > 0) lock.unlock();
    }

    public static void unlockedTwice(String[] args) {
        Lock lock = new ReentrantLock();
        lock.lock();
        lock.unlock();
        try {
            lock.unlock(); // illegal-call
        } catch (IllegalMonitorStateException e) {
            System.out.print("");
        }
    }
}
