@file:JvmName("Greeting")

import wiretap.annotations.Protocol

@Protocol("({setFirstName; end} | {setLastName; end}); {greet; end}")
class Person {
    var firstName = ""
    var lastName = ""

    fun greet(word: String = "Good day") = println("$word, $firstName $lastName")
}

fun main(args: Array<String>) {
    val polite = Person().apply {
        lastName = "Byron"
        firstName = "Ada"
    }
    listOf(polite).forEach { it.greet() }

    val hasty = Person()
    hasty.firstName = "Ada"
    hasty.greet() // illegal-call
}
