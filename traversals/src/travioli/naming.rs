//! Names the structures in an access graph by the paths that lead to them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::Name;
use super::tables::Strings;
use crate::Analysis;
use crate::graph::{ANY_NAME, AccessGraph, Node, Role, Vertex, root_name};

/// There may be exponentially many paths. After this much work on a graph, each node is entered once more only.
const MOST_STEPS: usize = 1 << 20;

/// Each structure's name, and the traversed contexts that it receives.
pub fn structures(
    graph: &AccessGraph<Name>,
    strings: &Strings,
    analysis: &Analysis,
) -> BTreeMap<String, BTreeSet<usize>> {
    let mut search = Search {
        graph,
        strings,
        useful: leading_to_traversals(graph),
        on_path: FxHashSet::default(),
        steps: 0,
        structures: BTreeMap::new(),
    };
    for (node, vertex) in &graph.vertices {
        if let Node::Variable(function, name) = node {
            let root = root_name(function.map(|function| analysis.place(function)));
            search.follow_paths(vertex, format!("{root}.{}", strings.spell(*name)));
        }
    }
    search.structures
}

/// The contexts from which a traversed one can be reached, those included.
fn leading_to_traversals(graph: &AccessGraph<Name>) -> FxHashSet<usize> {
    let (mut sources, mut pending) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for (node, vertex) in &graph.vertices {
        let &Node::Read(id) = node else { continue };
        vertex.edges.keys().for_each(|&target| sources.entry(target).or_default().push(id));
        pending.extend((vertex.role != Role::Plain).then_some(id));
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        found.insert(id);
        pending.extend(sources.remove(&id).into_iter().flatten());
    }
    found
}

struct Search<'a> {
    graph: &'a AccessGraph<Name>,
    strings: &'a Strings,
    /// The contexts that are still worth entering.
    useful: FxHashSet<usize>,
    on_path: FxHashSet<usize>,
    steps: usize,
    structures: BTreeMap<String, BTreeSet<usize>>,
}

impl<'a> Search<'a> {
    fn follow_paths(&mut self, variable: &'a Vertex<Name>, mut text: String) {
        let mut path = vec![(None, variable.edges.iter(), text.len())];
        while let Some((id, edges, length)) = path.last_mut() {
            text.truncate(*length);
            let Some((&target, label)) = edges.next() else {
                id.map(|id| self.on_path.remove(&id));
                path.pop();
                continue;
            };
            if !self.useful.contains(&target) || self.on_path.contains(&target) {
                continue;
            }
            self.steps += 1;
            if self.steps > MOST_STEPS {
                self.useful.remove(&target);
            }
            let vertex = self.vertex(target);
            if vertex.role == Role::Plain {
                text.extend([".", &label.map_or(ANY_NAME.into(), |name| self.strings.spell(name))]);
                self.on_path.insert(target);
                path.push((Some(target), vertex.edges.iter(), text.len()));
            } else {
                self.collect(target, &text);
            }
        }
    }

    /// Gives the structure every traversed context that `start` reaches without crossing the path to it.
    fn collect(&mut self, start: usize, name: &str) {
        let (mut pending, mut found) = (vec![start], FxHashSet::from_iter([start]));
        while let Some(id) = pending.pop() {
            let edges = &self.vertex(id).edges;
            self.steps += edges.len();
            let is_open = |id: &usize| self.useful.contains(id) && !self.on_path.contains(id);
            pending.extend(edges.keys().copied().filter(|id| is_open(id) && found.insert(*id)));
        }
        found.retain(|&id| self.vertex(id).role != Role::Plain);
        self.structures.entry(name.into()).or_default().extend(found);
    }

    fn vertex(&self, id: usize) -> &'a Vertex<Name> {
        &self.graph.vertices[&Node::Read(id)]
    }
}
