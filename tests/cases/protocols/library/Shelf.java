// A library for `--all --jdk-protocols`. The comments are read as those of the scenes are.
import java.io.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.locks.*;
import wiretap.annotations.Protocol;

public class Shelf {
    private final Lock lock = new ReentrantLock();
    private final Lock gate = new ReentrantLock();
    private final ReadWriteLock pair = new ReentrantReadWriteLock();
    private final List<String> names = new ArrayList<>();
    private InputStream source;

    public static String first(List<String> words) {
        return words.iterator().next(); // illegal-call
    }

    public static String firstIfAny(List<String> words) {
        return words.isEmpty() ? null : words.iterator().next(); // unchecked
    }

    public static void skipTwo(Iterator<String> words) {
        words.next();
        words.next(); // illegal-call
    }

    public void prune() {
        for (Iterator<String> it = names.iterator(); it.hasNext(); ) {
            if (it.next().isEmpty()) it.remove();
            it.remove(); // illegal-call
        }
    }

    public void open(File file) throws IOException {
        source = new BufferedInputStream(new FileInputStream(file));
    }

    private void release() throws IOException {
        source.close();
    }

    public int finish() throws IOException {
        release();
        return source.read(); // illegal-call
    }

    public static Reader reader(File file) throws IOException {
        return new BufferedReader(new InputStreamReader(new FileInputStream(file)));
    }

    public static int peek(File file, boolean isQuick) throws IOException {
        InputStream in = new FileInputStream(file); // unfinished
        if (isQuick) return in.read();
        in.close();
        return -1;
    }

    public static void lend(File file, java.util.function.Consumer<InputStream> user) throws IOException {
        user.accept(new FileInputStream(file)); // unchecked
    }

    public static int count(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            ResultSet rows = statement.executeQuery("SELECT 1");
            return rows.getInt(1); // illegal-call
        }
    }

    public static ResultSet rows(Connection connection) throws SQLException {
        return connection.createStatement().executeQuery("SELECT 1");
    }

    public static int single(Connection connection) throws SQLException {
        Statement statement = connection.createStatement(); // unfinished
        ResultSet rows = statement.executeQuery("SELECT 1");
        rows.next(); // unchecked
        return rows.getInt(1);
    }

    public static boolean late(Connection connection) throws SQLException {
        ResultSet rows;
        try (PreparedStatement statement = connection.prepareStatement("SELECT 1")) {
            rows = statement.executeQuery();
        }
        return rows.next(); // illegal-call
    }

    public static void closedWithItsConnection(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url)) {
            ResultSet rows = connection.createStatement().executeQuery("SELECT 1");
            while (rows.next()) rows.getString(1);
        }
    }

    public void add(String name) {
        lock.lock(); // unfinished
        if (name == null) return;
        names.add(name);
        lock.unlock();
    }

    public int size() throws InterruptedException {
        pair.readLock().lockInterruptibly();
        try {
            return names.size();
        } finally {
            pair.readLock().unlock();
        }
    }

    public void pause(Runnable meanwhile) {
        pair.writeLock().lock();
        try {
            pair.writeLock().unlock();
            try {
                meanwhile.run();
            } finally {
                pair.writeLock().lock();
            }
        } finally {
            pair.writeLock().unlock();
        }
    }

    public void enter() {
        gate.lock(); // unchecked
    }

    public void leave() {
        gate.unlock(); // unchecked
    }

    public static class Segment extends ReentrantLock {
        private static final long serialVersionUID = 1;
        private int count;

        public void bump() {
            lock(); // unfinished
            count++;
        }
    }

    public enum Answer { YES, NO }

    @Protocol("{ask; <YES: {go; end} NO: end>}")
    public static class Door {
        public Answer ask() { return Answer.YES; }
        public void go() { }
    }

    public static void visit() {
        Door door = new Door();
        switch (door.ask()) {
            case YES: door.go(); break;
            default:
        }
    }

    public static void barge(Door door) {
        if (door.ask() == Answer.NO) door.go(); // illegal-call
    }

    private static void neverCalled() {
        new Door().go();
    }
}
