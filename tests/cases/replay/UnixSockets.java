// min-jdk: 17
// A socket that is also a file, which a replay must not make.

import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import jdk.net.ExtendedSocketOptions;

public class UnixSockets {
    public static void main(String[] args) throws Exception {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of("socket-" + System.nanoTime());
        failure(() -> SocketChannel.open(address).close());
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                SocketChannel client = SocketChannel.open(address);
                SocketChannel served = server.accept()) {
            result(client.getRemoteAddress() + " " + Files.exists(address.getPath()));
            result(served.getOption(ExtendedSocketOptions.SO_PEERCRED));
            client.write(ByteBuffer.allocate(8).putLong(0, System.nanoTime()));
            client.shutdownOutput();
            ByteBuffer bytes = ByteBuffer.allocate(16);
            result(served.read(bytes) + " " + bytes.getLong(0) + " " + served.read(bytes));
        }
        failure(() -> ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address));
    }

    interface Action {
        void run() throws Exception;
    }

    /** Prints the exception that an action has to throw. */
    static void failure(Action action) {
        try {
            action.run();
        } catch (Exception expected) {
            result(expected);
            return;
        }
        throw new AssertionError("nothing was thrown");
    }

    /** Prints a line. The exception puts its hash in the JVM's own log, where the test looks for it. */
    static void result(Object value) {
        String line = "result " + value;
        System.out.println(line);
        try {
            throw new Exception("witness:" + line.hashCode() + ":");
        } catch (Exception expected) {
            // Thrown only to be logged.
        }
    }
}
