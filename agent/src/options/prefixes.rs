//! A set of prefixes of class names, as a trie.

#[derive(Clone)]
pub struct Prefixes {
    /// The root comes first.
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    children: Vec<(u8, usize)>,
    ends_prefix: bool,
}

impl Node {
    fn child(&self, byte: u8) -> Option<usize> {
        self.children.iter().find(|&&(label, _)| label == byte).map(|&(_, child)| child)
    }
}

impl<P: AsRef<str>> FromIterator<P> for Prefixes {
    /// A prefix may be spelled with dots, as in Java.
    fn from_iter<I: IntoIterator<Item = P>>(prefixes: I) -> Prefixes {
        let mut nodes = vec![Node::default()];
        for prefix in prefixes {
            let mut at = 0;
            for byte in prefix.as_ref().replace('.', "/").bytes() {
                at = nodes[at].child(byte).unwrap_or_else(|| {
                    let new = nodes.len();
                    nodes[at].children.push((byte, new));
                    nodes.push(Node::default());
                    new
                });
            }
            nodes[at].ends_prefix = true;
        }
        Prefixes { nodes }
    }
}

impl Prefixes {
    /// Whether an internal name starts with one of them.
    pub fn cover(&self, name: &[u8]) -> bool {
        let mut bytes = name.iter();
        let next = |node: &&Node| Some(&self.nodes[node.child(*bytes.next()?)?]);
        std::iter::successors(self.nodes.first(), next).any(|node| node.ends_prefix)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_trie_agrees_with_a_search(prefixes in proptest::collection::vec("[ab/]{1,4}", 0..5), name in "[ab/]{0,6}") {
            let expected = prefixes.iter().any(|prefix| name.starts_with(prefix));
            prop_assert_eq!(Prefixes::from_iter(&prefixes).cover(name.as_bytes()), expected);
        }
    }
}
