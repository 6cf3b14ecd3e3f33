//! Sequences of locations, stored as a tree, and numbered in order of first use.

use rustc_hash::FxHashMap;

use crate::Location;

/// A sequence in [`Contexts`]. Equal sequences are equal values. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Context(u32);

#[derive(Clone, Copy, Default)]
struct Node {
    outer: Context,
    location: Location,
    id: Option<u32>,
}

pub struct Contexts {
    nodes: Vec<Node>,
    extensions: FxHashMap<(Context, Location), Context>,
    numbered: Vec<Context>,
}

impl Default for Contexts {
    fn default() -> Contexts {
        Contexts { nodes: vec![Node::default()], extensions: FxHashMap::default(), numbered: Vec::new() }
    }
}

impl Contexts {
    /// `outer`, followed by `location`.
    pub fn extend(&mut self, outer: Context, location: Location) -> Context {
        *self.extensions.entry((outer, location)).or_insert_with(|| {
            self.nodes.push(Node { outer, location, id: None });
            Context(self.nodes.len() as u32 - 1)
        })
    }

    /// The id of `context`, which gets the next one if it has none.
    pub fn number(&mut self, context: Context) -> usize {
        *self.nodes[context.0 as usize].id.get_or_insert_with(|| {
            self.numbered.push(context);
            self.numbered.len() as u32 - 1
        }) as usize
    }

    /// The numbered sequences, by id.
    pub fn sequences(&self) -> Vec<Vec<Location>> {
        self.numbered.iter().map(|&context| self.sequence(context)).collect()
    }

    fn sequence(&self, mut context: Context) -> Vec<Location> {
        let mut locations = Vec::new();
        while context != Context::default() {
            let node = self.nodes[context.0 as usize];
            locations.push(node.location);
            context = node.outer;
        }
        locations.reverse();
        locations
    }
}
