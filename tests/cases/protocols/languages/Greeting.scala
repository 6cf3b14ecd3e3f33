import wiretap.annotations.Protocol

@Protocol("{setFirstName; {setLastName; {greet; end}} setLastName; {setFirstName; {greet; end}}}")
class Person {
  private var first = ""
  private var last = ""

  def setFirstName(name: String): Unit = first = name
  def setLastName(name: String): Unit = last = name
  def greet(): Unit = println(s"Good day, $first $last")
}

object Greeting {
  def main(args: Array[String]): Unit = {
    val polite = new Person
    polite.setLastName("Byron")
    polite.setFirstName("Ada")
    Some(polite).foreach(_.greet())

    val hasty = new Person
    hasty.setFirstName("Ada")
    hasty.greet() // illegal-call
  }
}
