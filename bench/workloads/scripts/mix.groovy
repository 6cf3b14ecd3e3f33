// Closures, collection methods, properties, operators and regular expressions, all dispatched at run time.
class Order {
  String customer
  int quantity
  BigDecimal price

  def getTotal() { price * quantity }
}

def orders(int round) {
  (1..120).collect { new Order(customer: "c${(it * round) % 17}", quantity: it % 7 + 1, price: (it * 31 % 400) / 4) }
}

def collatz(n) {
  def steps = 0
  for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n.intdiv(2)
  steps
}

def mix(int rounds) {
  def sum = 0G
  rounds.times { round ->
    def totals = orders(round).findAll { it.quantity > 1 }.groupBy { it.customer }.collectEntries { name, own ->
      [name, own*.total.sum()]
    }
    def text = totals.sort { it.key }.collect { name, total -> "$name=${total.intValue()}" }.join(' ')
    text.eachMatch(/=(\d+)/) { all, digits -> sum = (sum * 31 + collatz(digits.toInteger() + 1)) % 1000000007 }
  }
  sum
}
