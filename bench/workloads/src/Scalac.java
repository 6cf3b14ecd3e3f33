package workloads;

import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;

/** Compiles generated sources with the Scala compiler, and digests the names of the class files. Scale: modules. */
public final class Scalac {
  public static void main(String[] args) throws Exception {
    StringBuilder source = new StringBuilder();
    for (int index = 0; index < Integer.parseInt(args[0]); index++) source.append(module(index));
    File root = Files.createTempDirectory("workload-scalac").toFile();
    try {
      String[] command = {"-nobootcp", "-usejavacp", "-nowarn", "-d", root.getPath(),
          Harness.write(new File(root, "Modules.scala"), source.toString()).getPath()};
      scala.tools.nsc.Main.process(command);
      if (scala.tools.nsc.Main.reporter().hasErrors()) throw new IllegalStateException("compilation failed");
      String[] names = root.list();
      Arrays.sort(names);
      Harness.report("scalac", Harness.mix(names.length, Arrays.toString(names)));
    } finally {
      Harness.delete(root);
    }
  }

  static String module(int index) {
    return "object Module" + index + " {\n"
        + "  sealed trait Tree[+A]\n"
        + "  case object Leaf extends Tree[Nothing]\n"
        + "  case class Node[A](left: Tree[A], value: A, right: Tree[A]) extends Tree[A]\n"
        + "  def insert[A](tree: Tree[A], a: A)(implicit order: Ordering[A]): Tree[A] = tree match {\n"
        + "    case Leaf => Node(Leaf, a, Leaf)\n"
        + "    case Node(l, v, r) if order.lt(a, v) => Node(insert(l, a), v, r)\n"
        + "    case Node(l, v, r) => Node(l, v, insert(r, a))\n"
        + "  }\n"
        + "  def pairs(n: Int): Map[Int, Seq[(Int, Int)]] =\n"
        + "    (for (a <- 1 to n; b <- a to n if (a + b) % " + (index + 2) + " == 0) yield (a, b)).groupBy(_._1)\n"
        + "  def tree(n: Int) = Module" + index / 2 + ".pairs(n).keys.foldLeft(Leaf: Tree[Int])(insert(_, _))\n"
        + "}\n";
  }
}
