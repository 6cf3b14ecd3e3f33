// Sends a datagram and a line to the ports on loopback that its arguments name, and prints the answer.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;

public class Caller {
    public static void main(String[] args) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        byte[] line = "hello\n".getBytes("UTF-8");
        try (DatagramSocket socket = new DatagramSocket(0, loopback)) {
            socket.send(new DatagramPacket(line, line.length, loopback, Integer.parseInt(args[0])));
        }
        try (Socket socket = new Socket(loopback, Integer.parseInt(args[1]))) {
            socket.getOutputStream().write(line);
            System.out.println(new BufferedReader(new InputStreamReader(socket.getInputStream(), "UTF-8")).readLine());
        }
    }
}
