import wiretap.annotations.Protocol;

@Protocol("{connect; rec X. {send; X close; end}}")
interface Channel { void connect(); void send(String s); void close(); }
abstract class Base implements Channel {
    public void connect() { hello(); }
    abstract void hello();
    public void close() { }
}
class Tcp extends Base { void hello() { send("syn"); } public void send(String s) { } }
class Udp extends Base { void hello() { } public void send(String s) { } }

public class Shapes {
    public static void main(String[] args) {
        Channel[] all = { new Tcp(), new Udp(), args.length > 0 ? new Tcp() : new Udp() };
        for (Channel c : all) c.connect();
        for (Channel c : all) c.send("x");
        for (int i = all.length - 1; i >= 0; i--) all[i].close();
        all[2].send("y"); // illegal-call
    }
}
