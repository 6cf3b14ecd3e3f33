// min-jdk: 11
// classpath: /usr/share/java/h2.jar
// Clerks book orders in a database on disk, which is then closed and read again. The argument counts the orders.

import java.io.File;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

public class FileDatabase {
    static final String URL = "jdbc:h2:./data/shop;LOCK_TIMEOUT=600000";
    static final int CLERKS = 4;
    static final int ORDERS_PER_CHECKPOINT = 20;

    public static void main(String[] args) throws Exception {
        int share = Integer.parseInt(args[0]) / CLERKS;
        try (Connection db = DriverManager.getConnection(URL); Statement sql = db.createStatement()) {
            sql.execute("create table orders(id identity primary key, clerk varchar, token varchar unique,"
                    + " booked timestamp default localtimestamp)");
            ExecutorService clerks = Executors.newFixedThreadPool(CLERKS);
            Callable<Void> clerk = () -> book(share);
            try {
                for (Future<Void> work : clerks.invokeAll(Collections.nCopies(CLERKS, clerk))) work.get();
            } finally {
                clerks.shutdown();
            }
        }
        try (Connection db = DriverManager.getConnection(URL);
                ResultSet rows = db.createStatement().executeQuery("select * from orders order by token")) {
            long digest = 0;
            int count = 0;
            for (; rows.next(); count++) {
                for (int column = 1; column <= 4; column++) digest = digest * 31 + rows.getString(column).hashCode();
            }
            System.out.println("completed " + count);
            System.out.println("digest " + digest);
        }
        System.out.println("bytes " + new File("data/shop.mv.db").length());
    }

    static Void book(int orders) throws SQLException {
        try (Connection db = DriverManager.getConnection(URL);
                Statement sql = db.createStatement();
                PreparedStatement insert = db.prepareStatement("insert into orders(clerk, token) values(?, ?)")) {
            for (int order = 1; order <= orders; order++) {
                insert.setString(1, Thread.currentThread().getName());
                insert.setString(2, UUID.randomUUID().toString());
                insert.executeUpdate();
                if (order % ORDERS_PER_CHECKPOINT == 0) sql.execute("checkpoint");
            }
        }
        return null;
    }
}
