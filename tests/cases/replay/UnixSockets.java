// min-jdk: 17
// A socket that is also a file, which a replay must not make.

import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import jdk.net.ExtendedSocketOptions;

public class UnixSockets extends Scaffold {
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
}
