// classpath: /usr/share/java/jetty9-server.jar
// classpath: /usr/share/java/jetty9-http.jar
// classpath: /usr/share/java/jetty9-io.jar
// classpath: /usr/share/java/jetty9-util.jar
// classpath: /usr/share/java/servlet-api.jar
// Serves until it is terminated, and then prints a digest of who asked what, when, and in which order.

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;

public class JettyServer extends AbstractHandler {
    final AtomicInteger served = new AtomicInteger();
    /** Updated without a lock, so that it depends on the schedule. */
    long digest;

    @Override
    public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        digest = digest * 31
                + Objects.hash(path, request.getRemotePort(), base.getTimeStamp(), Thread.currentThread().getName());
        response.setContentType("text/plain");
        response.getWriter().println(path + " " + served.incrementAndGet());
        base.setHandled(true);
    }

    public static void main(String[] args) throws Exception {
        JettyServer handler = new JettyServer();
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(handler);
        server.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                server.stop();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            System.out.println("completed " + handler.served);
            System.out.println("digest " + handler.digest);
        }));
        System.out.println("port " + server.getURI().getPort() + " is open");
        server.join();
    }
}
