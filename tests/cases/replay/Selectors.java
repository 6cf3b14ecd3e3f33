// min-jdk: 8
// One selector over sockets, datagrams and a pipe; a read ended by an interrupt; and asynchronous sockets.

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

public class Selectors extends Scaffold {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] args) throws Exception {
        try (Selector selector = Selector.open()) {
            result(selector.selectNow() + " " + selector.select(2));
            new Thread(selector::wakeup).start();
            result(selector.select());
            multiplex(selector);
        }
        interruptedRead();
        asynchronous();
    }

    static ByteBuffer now() {
        return ByteBuffer.allocateDirect(8).putLong(0, System.nanoTime());
    }

    static void multiplex(Selector selector) throws Exception {
        Pipe pipe = Pipe.open();
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(ANY_PORT);
                DatagramChannel mailbox = DatagramChannel.open().bind(ANY_PORT)) {
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            mailbox.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            new Thread(new FutureTask<>(() -> send(pipe.sink(), 20))).start();
            new Thread(new FutureTask<>(() -> send(SocketChannel.open(server.getLocalAddress()), 20))).start();
            send(DatagramChannel.open().connect(mailbox.getLocalAddress()), 1);
            long digest = 0;
            for (int senders = 3; senders > 0; selector.selectedKeys().clear()) {
                digest = digest * 31 + selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    ByteBuffer bytes = ByteBuffer.allocate(100);
                    if (key.isAcceptable()) {
                        SocketChannel accepted = server.accept();
                        accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
                        result(accepted.getRemoteAddress());
                    } else if (key.channel() == mailbox) {
                        result(mailbox.receive(bytes) + " " + mailbox.receive(bytes));
                        senders--;
                    } else if (((ReadableByteChannel) key.channel()).read(bytes) < 0) {
                        key.channel().close();
                        senders--;
                    }
                    digest = digest * 31 + bytes.position() + bytes.getLong(0);
                }
            }
            result(digest);
        }
    }

    static Void send(WritableByteChannel channel, int messages) throws IOException {
        try (WritableByteChannel out = channel) {
            for (int i = 0; i < messages; i++) out.write(now());
        }
        return null;
    }

    static void interruptedRead() throws Exception {
        Pipe pipe = Pipe.open();
        Thread reader = new Thread(() -> failure(() -> pipe.source().read(now())));
        reader.start();
        Thread.sleep(10);
        reader.interrupt();
        reader.join();
        pipe.sink().close();
    }

    static void asynchronous() throws Exception {
        try (AsynchronousServerSocketChannel server = AsynchronousServerSocketChannel.open().bind(ANY_PORT);
                AsynchronousSocketChannel client = AsynchronousSocketChannel.open()) {
            Future<AsynchronousSocketChannel> accepting = server.accept();
            client.connect(server.getLocalAddress()).get();
            try (AsynchronousSocketChannel served = accepting.get()) {
                ByteBuffer bytes = ByteBuffer.allocate(8);
                Future<Integer> reading = served.read(bytes);
                result(client.write(now()).get() + " " + reading.isDone() + " " + reading.get() + " " + bytes.getLong(0));
                CompletableFuture<String> ending = new CompletableFuture<>();
                served.read(now(), 3, TimeUnit.MILLISECONDS, served.getRemoteAddress(), new Report(ending));
                result(ending.get());
            }
        }
    }

    static class Report implements CompletionHandler<Integer, Object> {
        final CompletableFuture<String> ending;

        Report(CompletableFuture<String> ending) {
            this.ending = ending;
        }

        @Override
        public void completed(Integer count, Object peer) {
            ending.complete(peer + " sent " + count);
        }

        @Override
        public void failed(Throwable cause, Object peer) {
            ending.complete(peer + " " + cause + " in " + Thread.currentThread().getName());
        }
    }
}
