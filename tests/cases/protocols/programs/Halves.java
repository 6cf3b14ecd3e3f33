import wiretap.annotations.Protocol;

@Protocol("{connect; ((rec W. {send; W shutOutput; end}) | (rec R. {receive; R shutInput; end})); {close; end}}")
class Socket {
    void connect() { }
    void send(int v) { }
    int receive() { return 0; }
    void shutOutput() { }
    void shutInput() { }
    void close() { }
}

public class Halves {
    public static void main(String[] args) {
        Socket s = new Socket();
        s.connect();
        s.send(1);
        s.receive();
        s.shutOutput();
        s.send(2); // illegal-call
        s.shutInput();
        s.close();
    }
}
