// Marked as Planted.java is. No other line is redundant.

@file:JvmName("Planted")

import java.util.LinkedList

class Tree(val left: Tree?, val right: Tree?)

var sink = 0

fun grow(height: Int): Tree? = if (height == 0) null else Tree(grow(height - 1), grow(height - 1))

fun size(tree: Tree?): Int = if (tree == null) 0 else 1 + size(tree.left) + size(tree.right) // redundant: .root

fun tree(root: Tree?) = repeat(20) { sink += size(root) }

fun arrays(values: IntArray) {
    for (i in 0..39) for (j in 0..i) sink += values[j] // redundant: .values
    for (i in 0..39) sink += values.indexOf(i) // redundant: .values
}

fun lists(items: MutableList<Int>, linked: LinkedList<Int>) {
    val seen = mutableListOf<Int>()
    for (i in 0 until 40) {
        if (i in items) sink++ // redundant: .items
        if (items.any { it == i }) sink++ // redundant: .items
        sink += items.asSequence().map { it + 1 }.sum() // redundant: .items
        sink += items.stream().filter { it > i }.count().toInt() // redundant: .items
        sink += linked[i] // redundant: .linked
        if (i !in seen) seen += i // redundant: .seen
    }
    items.removeAll(linked) // redundant: .linked
}

fun linear(items: List<Int>) {
    val set = items.toSet()
    sink += items.count { it % 10 in set } + items.sortedDescending().sum() + items.groupBy { it % 10 }.size
    for (item in items) sink += items.binarySearch(item) + items[item % 7]
}

fun main() {
    tree(grow(5))
    arrays(IntArray(40) { it })
    lists((0..39).toMutableList(), LinkedList((0..39).toList()))
    linear((0..299).toList())
}
