import scala.collection.mutable

/** Marked as Planted.java is. No other line is redundant. */
object Planted {
  final class Tree(val left: Tree, val right: Tree)

  var sink = 0

  def grow(height: Int): Tree = if (height == 0) null else new Tree(grow(height - 1), grow(height - 1))

  def size(tree: Tree): Int = if (tree == null) 0 else 1 + size(tree.left) + size(tree.right) // redundant: .root

  def tree(root: Tree): Unit = for (_ <- 0 until 20) sink += size(root)

  def length(list: List[Int]): Int = if (list.isEmpty) 0 else 1 + length(list.tail) // redundant: .suffix

  def recursion(suffix: List[Int]): Int = if (suffix.isEmpty) 0 else length(suffix) + recursion(suffix.tail)

  def own(list: List[Int], array: Array[Int]): Unit = {
    sink += list.count(item => list.contains(item + 1)) // redundant: .list
    for (i <- 0 until 40) sink += list(i) // redundant: .list
    for (_ <- list; item <- list) sink += item // redundant: .list
    for (item <- list) sink += array.indexOf(item) // redundant: .array
    val seen = new mutable.ArrayBuffer[Int]
    for (item <- list) if (!seen.contains(item)) seen += item // redundant: .seen
  }

  def jdk(items: java.util.ArrayList[Int], linked: java.util.LinkedList[Int]): Unit = {
    for (i <- 0 until 40) {
      if (items.contains(i)) sink += 1 // redundant: .items
      sink += items.indexOf(i) // redundant: .items
      sink += linked.get(i) // redundant: .linked
      val cursor = linked.iterator
      while (cursor.hasNext) sink += cursor.next // redundant: .linked
      sink += items.stream.distinct.count.toInt // redundant: .items
    }
    items.removeAll(linked) // redundant: .linked
  }

  def linear(list: List[Int]): Unit = {
    val (set, table, vector) = (list.toSet, mutable.HashMap[Int, Int](), list.toVector)
    for (item <- list) {
      table(item % 10) = table.getOrElse(item % 10, 0) + vector(item % 7)
      if (set(item % 10)) sink += 1
    }
    sink += list.reverse.sorted.map(_ + 1).sum + list.max + list.foldLeft(Vector[Int]())(_ :+ _).size
  }

  def main(arguments: Array[String]): Unit = {
    val (list, items) = (List.range(0, 40), new java.util.ArrayList[Int])
    list.foreach(items.add)
    tree(grow(5))
    recursion(list)
    own(list, list.toArray)
    jdk(items, new java.util.LinkedList[Int](items))
    linear(List.range(0, 300))
  }
}
