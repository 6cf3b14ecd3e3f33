// min-jdk: 11
// Overlapping calls by the JDK's asynchronous HTTP client to its own server.

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;

public class HttpClientCalls extends Scaffold {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), "UTF-8");
            byte[] answer = (body + " from " + exchange.getRemoteAddress()).getBytes("UTF-8");
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        server.start();
        URI address = new URI("http", null, loopback.getHostAddress(), server.getAddress().getPort(), "/", null, null);
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        CompletableFuture<?>[] calls = new CompletableFuture<?>[3];
        for (int i = 0; i < calls.length; i++) {
            HttpRequest request = HttpRequest.newBuilder(address).POST(HttpRequest.BodyPublishers.ofString("call " + i)).build();
            calls[i] = client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .thenAccept(response -> result(response.statusCode() + " " + response.body()));
        }
        CompletableFuture.allOf(calls).get();
        server.stop(0);
    }
}
