//! The tree of the stacks that were sampled.

use std::iter;

use rustc_hash::FxHashMap;
use wiretap_history::{CallStack, Frame, MethodId};

/// Deeper frames count as part of the one at this depth.
const DEEPEST: usize = 400;

/// An index into a tree's nodes. A parent's is lower than its children's.
pub type NodeId = u32;

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// The threads whose names differ only in their numbers, by an index into [`CallTree::groups`].
    Threads(u32),
    Method(MethodId),
}

#[derive(Clone, Copy)]
pub struct Node {
    /// `None` for a group of threads.
    pub parent: Option<NodeId>,
    pub label: Label,
    /// The events that were charged to this very stack.
    pub own: u64,
}

#[derive(Default)]
pub struct CallTree {
    pub nodes: Vec<Node>,
    pub groups: Vec<String>,
    group_numbers: FxHashMap<String, u32>,
    children: FxHashMap<(Option<NodeId>, Label), NodeId>,
}

impl CallTree {
    /// Adds `weight` to the node of `stack`. `path` is the thread's way to its last node, which saves most look-ups.
    pub(super) fn charge<'a>(
        &mut self,
        path: &mut Vec<NodeId>,
        thread_name: impl FnOnce() -> &'a str,
        stack: &CallStack,
        weight: u64,
    ) -> NodeId {
        if path.is_empty() {
            let group = self.group(thread_name());
            path.push(self.child(None, Label::Threads(group)));
        }
        let methods = stack.frames.iter().filter_map(|frame| match *frame {
            Frame::Method(method) => Some(Label::Method(method)),
            Frame::Call(_) => None,
        });
        let mut depth = 0;
        for label in methods.take(DEEPEST) {
            depth += 1;
            if path.get(depth).is_none_or(|&known| self.nodes[known as usize].label != label) {
                path.truncate(depth);
                path.push(self.child(Some(path[depth - 1]), label));
            }
        }
        self.nodes[path[depth] as usize].own += weight;
        path[depth]
    }

    fn child(&mut self, parent: Option<NodeId>, label: Label) -> NodeId {
        *self.children.entry((parent, label)).or_insert_with(|| {
            self.nodes.push(Node { parent, label, own: 0 });
            (self.nodes.len() - 1) as NodeId
        })
    }

    fn group(&mut self, thread_name: &str) -> u32 {
        let characters: Vec<char> = thread_name.chars().collect();
        let runs = characters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        let pattern = runs.map(|run| if run[0].is_ascii_digit() { '*' } else { run[0] }).collect();
        *self.group_numbers.entry(pattern).or_insert_with_key(|pattern| {
            self.groups.push(pattern.clone());
            (self.groups.len() - 1) as u32
        })
    }

    /// Each node's events with those of its descendants.
    pub fn totals(&self) -> Vec<u64> {
        let mut totals: Vec<u64> = self.nodes.iter().map(|node| node.own).collect();
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                totals[parent as usize] += totals[id];
            }
        }
        totals
    }

    /// `node`, then its parent and so on.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(Some(node), |&node| self.nodes[node as usize].parent)
    }
}
