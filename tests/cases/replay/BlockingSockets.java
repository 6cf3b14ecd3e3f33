// min-jdk: 8
// Look-ups, streams, datagrams and HTTP over loopback, with timeouts, refusals and a close that ends an accept.

import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.FutureTask;

public class BlockingSockets extends Scaffold {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        result(Arrays.toString(InetAddress.getAllByName("localhost")));
        result(InetAddress.getByAddress(LOOPBACK.getAddress()).getHostName());
        NetworkInterface device = NetworkInterface.getByInetAddress(LOOPBACK);
        result(device + " " + device.isUp() + " " + device.getMTU() + " " + Collections.list(device.getInetAddresses()));
        streams();
        failures();
        datagrams();
        http();
    }

    static void streams() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, LOOPBACK);
                Socket client = new Socket(LOOPBACK, server.getLocalPort());
                Socket served = server.accept()) {
            client.setTcpNoDelay(true);
            result(served + " " + client.getTcpNoDelay() + " " + client.getReceiveBufferSize());
            InputStream in = served.getInputStream();
            served.setSoTimeout(3);
            failure(in::read);
            served.setSoTimeout(0);
            FutureTask<Void> sender = new FutureTask<>(() -> {
                byte[] bytes = new byte[7_000];
                for (int i = 0; i < 30; i++) {
                    new Random().nextBytes(bytes);
                    client.getOutputStream().write(bytes);
                }
                client.shutdownOutput();
                return null;
            });
            new Thread(sender).start();
            byte[] bytes = new byte[20_000];
            long digest = 0;
            for (int count; (count = in.read(bytes)) >= 0; ) digest = digest * 31 + count + bytes[0] + in.available();
            result(digest + " " + sender.get());
        }
    }

    static void failures() throws Exception {
        // The port is ours, and nothing listens on it.
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(LOOPBACK, 0));
            failure(() -> new Socket(LOOPBACK, deaf.getLocalPort()).close());
        }
        ServerSocket server = new ServerSocket(0, 1, LOOPBACK);
        failure(() -> new ServerSocket(server.getLocalPort(), 1, LOOPBACK).close());
        server.setSoTimeout(3);
        failure(server::accept);
        server.setSoTimeout(0);
        Thread acceptor = new Thread(() -> failure(server::accept));
        acceptor.start();
        Thread.sleep(10);
        server.close();
        acceptor.join();
    }

    static void datagrams() throws IOException {
        try (DatagramSocket from = new DatagramSocket(0, LOOPBACK); DatagramSocket to = new DatagramSocket(0, LOOPBACK)) {
            DatagramPacket packet = new DatagramPacket(new byte[64], 64);
            to.setSoTimeout(3);
            failure(() -> to.receive(packet));
            to.setSoTimeout(0);
            byte[] message = Long.toString(System.nanoTime()).getBytes("UTF-8");
            from.send(new DatagramPacket(message, message.length, to.getLocalSocketAddress()));
            to.receive(packet);
            result(packet.getSocketAddress() + " " + new String(packet.getData(), 0, packet.getLength(), "UTF-8"));
        }
    }

    static void http() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write((exchange.getRemoteAddress() + " " + System.nanoTime()).getBytes("UTF-8"));
            exchange.close();
        });
        server.start();
        URI address = new URI("http", null, LOOPBACK.getHostAddress(), server.getAddress().getPort(), "/", null, null);
        for (int i = 0; i < 2; i++) {
            HttpURLConnection call = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
            try (BufferedReader in = new BufferedReader(new InputStreamReader(call.getInputStream(), "UTF-8"))) {
                result(call.getResponseCode() + " " + call.getHeaderField("Date") + " " + in.readLine());
            }
        }
        server.stop(0);
    }
}
