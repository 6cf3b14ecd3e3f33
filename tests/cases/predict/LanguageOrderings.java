// min-jdk: 8
// races: none
// deadlocks: 0
// Each field is ordered by a rule of the language or the JVM, or by state that only the JDK touches.
import java.io.*;
import java.lang.ref.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.*;
import java.util.stream.Stream;

public class LanguageOrderings extends Scaffold {
    static int notified, thrown, polled, asked, state, alive, inherited, byName, built, buffered, direct, copied, cloned,
        reflected, socket, channel, piped, collected, handled, hooked;
    static boolean ready;

    static class Base {
        static {
            inherited++;
        }
    }

    static class Derived extends Base {
        static void use() {}
    }

    static class Plugin {
        static {
            byName++;
        }
    }

    enum Level {
        LOW;
        int uses = 1;
    }

    static class Settings implements Cloneable {
        boolean isOn;
        volatile boolean isSet;

        Settings copy() throws Exception {
            return (Settings) super.clone();
        }
    }

    interface Test {
        boolean holds() throws Exception;
    }

    /** The first task changes something under a lock, and the second goes on once it sees that under the lock. */
    static void underLock(Task before, Task change, Test isChanged, Task after) throws Exception {
        Object lock = new Object();
        apart(() -> {
            before.run();
            synchronized (lock) {
                change.run();
            }
        }, () -> {
            while (true) {
                synchronized (lock) {
                    if (isChanged.holds()) break;
                }
                Thread.sleep(2);
            }
            after.run();
        });
    }

    static void threads() throws Exception {
        Object bell = new Object();
        apart(() -> {
            synchronized (bell) {
                while (!ready) bell.wait();
            }
            notified++;
        }, () -> {
            notified++;
            synchronized (bell) {
                ready = true;
                bell.notify();
            }
        });
        Thread[] victims = {
            spawn(() -> { try { Thread.sleep(60_000); } catch (InterruptedException e) { thrown++; } }),
            spawn(() -> { while (!Thread.interrupted()) Thread.yield(); polled++; }),
            spawn(() -> { while (!Thread.currentThread().isInterrupted()) Thread.yield(); asked++; }),
        };
        thrown = polled = asked = 1;
        for (Thread victim : victims) victim.interrupt();
        for (Thread victim : victims) victim.join();

        Thread watched = spawn(() -> state++);
        while (watched.getState() != Thread.State.TERMINATED) Thread.sleep(2);
        state++;
        Thread listed = spawn(() -> alive++);
        while (Stream.of(listed).anyMatch(Thread::isAlive)) Thread.sleep(2);
        alive++;

        Thread dying = new Thread(() -> {
            while (Thread.currentThread().getUncaughtExceptionHandler() instanceof ThreadGroup) Thread.yield();
            throw new IllegalStateException();
        });
        dying.start();
        handled++;
        dying.setUncaughtExceptionHandler((thread, exception) -> handled++);
        dying.join();
    }

    static void classes() throws Exception {
        apart(Derived::use, () -> { Derived.use(); inherited++; });
        Task load = () -> Class.forName("LanguageOrderings$Plugin");
        apart(load, () -> { load.run(); byName++; });
        apart(() -> EnumSet.allOf(Level.class), () -> EnumSet.allOf(Level.class).iterator().next().uses++);
    }

    static void hiddenState() throws Exception {
        StringBuilder text = new StringBuilder();
        underLock(() -> built++, () -> text.append('x'), () -> text.length() > 0, () -> built++);
        ByteBuffer heap = ByteBuffer.allocate(8), outside = ByteBuffer.allocateDirect(8);
        underLock(() -> buffered++, () -> heap.put(3, (byte) 1), () -> heap.get(3) == 1, () -> buffered++);
        underLock(() -> direct++, () -> outside.putInt(4, 1), () -> outside.getInt(4) == 1, () -> direct++);
        int[] flags = new int[2];
        underLock(() -> copied++, () -> System.arraycopy(new int[] {1}, 0, flags, 1, 1), () -> flags.clone()[1] == 1, () -> copied++);
        Settings settings = new Settings();
        underLock(() -> cloned++, () -> settings.isOn = true, () -> settings.copy().isOn, () -> cloned++);
        apart(() -> { reflected++; Settings.class.getDeclaredField("isSet").setBoolean(settings, true); },
            () -> { while (!settings.isSet) Thread.sleep(2); reflected++; });
    }

    static void outside() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
            Socket served = server.accept()) {
            apart(() -> { served.getInputStream().read(); socket++; }, () -> { socket++; client.getOutputStream().write(1); });
        }
        Pipe pipe = Pipe.open();
        apart(() -> { pipe.source().read(ByteBuffer.allocate(1)); channel++; }, () -> { channel++; pipe.sink().write(ByteBuffer.allocate(1)); });
        PipedInputStream in = new PipedInputStream();
        PipedOutputStream out = new PipedOutputStream(in);
        apart(() -> { piped++; out.write(1); out.close(); }, () -> { in.read(); piped++; });

        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> reference = new WeakReference<>(queue, queue);
        apart(() -> { queue.remove(); collected++; }, () -> { collected++; reference.enqueue(); });
    }

    public static void main(String[] args) throws Exception {
        threads();
        classes();
        hiddenState();
        outside();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(hooked == 1 ? "ok" : "early")));
        spawn(() -> { Thread.sleep(10); hooked++; });
    }
}
