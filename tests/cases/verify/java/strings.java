// Common operations on strings.
import org.sosy_lab.sv_benchmarks.Verifier;

class Main {
    public static void main(String[] args) {
        String s = Verifier.nondetString();
        Verifier.assume(s.length() <= 3);
        String t = "<" + s + ">";
        assert t.length() == s.length() + 2 && t.charAt(0) == '<' && t.endsWith(">") && t.contains(s);
        assert new StringBuilder("ab").append(12).reverse().toString().equals("21ba");
        assert " Hi ".trim().toUpperCase().concat("!").equals("HI!") && Integer.parseInt("-45") == -45;
        assert "a,b".split(",").length == 2 && "abc".compareTo("abd") < 0 && Character.isDigit('7');
    }
}
