// min-jdk: 8
// reaches: BlockingChannels.sockets:()V
// reaches: BlockingChannels.selector:()V
// reaches: BlockingChannels.subprocess:()V
// never: BlockingChannels.unused:()V

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Two threads talk through the operating system. One that keeps its turn while it blocks starves the other. */
public class BlockingChannels {
    /** More than any pipe holds, so that writers block as well as readers. */
    static final int BYTES = 300_000;

    static <T> FutureTask<T> inBackground(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        new Thread(future).start();
        return future;
    }

    static Void send(OutputStream out) throws IOException {
        try (OutputStream closing = out) {
            for (int sent = 0; sent < BYTES; sent += 10_000) closing.write(new byte[10_000]);
        }
        return null;
    }

    static int receive(InputStream in) throws IOException {
        byte[] buffer = new byte[8192];
        int total = 0;
        for (int count; (count = in.read(buffer)) >= 0; ) total += count;
        return total;
    }

    static void sockets() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback)) {
            inBackground(() -> send(new Socket(loopback, server.getLocalPort()).getOutputStream()));
            System.out.println("socket " + receive(server.accept().getInputStream()));
        }
    }

    static void selector() throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open()) {
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            inBackground(selector::wakeup);
            System.out.println("woken with " + selector.select() + " keys");
            inBackground(() -> send(Channels.newOutputStream(pipe.sink())));
            int total = 0;
            for (int count = 0; count >= 0; count = pipe.source().read(ByteBuffer.allocate(8192))) {
                total += count;
                selector.selectedKeys().clear();
                selector.select();
            }
            System.out.println("selector " + total);
        }
    }

    static void interruptedRead() throws Exception {
        Pipe pipe = Pipe.open();
        FutureTask<Integer> read = new FutureTask<>(() -> pipe.source().read(ByteBuffer.allocate(1)));
        Thread reader = new Thread(read);
        reader.start();
        Thread.sleep(20);
        reader.interrupt();
        try {
            System.out.println("read " + read.get());
        } catch (ExecutionException e) {
            System.out.println(e.getCause());
        }
    }

    static void pipedStreams() throws Exception {
        PipedInputStream in = new PipedInputStream(BYTES / 3);
        PipedOutputStream out = new PipedOutputStream(in);
        inBackground(() -> send(out));
        System.out.println("piped " + receive(in));
    }

    static void subprocess() throws Exception {
        Process cat = new ProcessBuilder("cat").start();
        inBackground(() -> send(cat.getOutputStream()));
        System.out.println("cat " + receive(cat.getInputStream()) + ", status " + cat.waitFor());
    }

    static void unused() {}

    public static void main(String[] args) throws Exception {
        sockets();
        selector();
        interruptedRead();
        pipedStreams();
        subprocess();
    }
}
