import wiretap.annotations.Protocol;

enum Status { OK, RETRY, FAILED }

@Protocol("rec X. {dial; <OK: rec Y. {talk; Y hangUp; end} RETRY: X FAILED: end>}")
class Phone {
    private int tries;
    Status dial() { return ++tries < 3 ? Status.RETRY : Status.OK; }
    void talk() { }
    void hangUp() { }
}

public class SwitchExpression {
    public static void main(String[] args) {
        Phone p = new Phone();
        boolean again = true;
        while (again) {
            again = switch (p.dial()) {
                case RETRY -> true;
                case FAILED -> false;
                case OK -> {
                    p.talk();
                    p.hangUp();
                    System.out.print("");
                    yield false;
                }
            };
        }
    }
}
