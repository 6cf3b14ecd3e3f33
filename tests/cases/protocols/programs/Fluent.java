import wiretap.annotations.Protocol;

@Protocol("{name; rec X. {tag; X build; end}}")
class Builder {
    private final StringBuilder text = new StringBuilder();
    Builder name(String n) { text.append(n); return this; }
    Builder tag(int t) { text.append(t); return this; }
    String build() { return text.toString(); }
}

public class Fluent {
    public static void main(String[] args) {
        String s = new Builder().name("a").tag(1).tag(2).build();
        Builder b = new Builder().name(s);
        b.tag(3).build();
        b.tag(4); // illegal-call
    }
}
