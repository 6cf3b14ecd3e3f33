// A search tree of four symbolic keys.
import org.sosy_lab.sv_benchmarks.Verifier;

class Node {
    final int key;
    Node left, right;
    Node(int key) {
        this.key = key;
    }
}
class Main {
    static Node insert(Node n, int key) {
        if (n == null) return new Node(key);
        if (key < n.key) n.left = insert(n.left, key);
        else if (key > n.key) n.right = insert(n.right, key);
        return n;
    }
    public static void main(String[] args) {
        Node root = null;
        int last = 0;
        for (int i = 0; i < 4; i++) root = insert(root, last = Verifier.nondetInt());
        Node p = root;
        while (p.key != last) {
            p = last < p.key ? p.left : p.right;
            assert p != null;
        }
    }
}
