import wiretap.annotations.Protocol;

@Protocol("{setFirstName; {setLastName; {greet; end}} setLastName; {setFirstName; {greet; end}}}")
class Person {
    private String first, last;

    void setFirstName(String name) { first = name; }
    void setLastName(String name) { last = name; }
    void greet() { System.out.println("Good day, " + first + " " + last); }
}

public class Greeting {
    public static void main(String[] args) {
        Person person = new Person();
        person.setFirstName("Ada");
        person.greet(); // illegal-call
    }
}
