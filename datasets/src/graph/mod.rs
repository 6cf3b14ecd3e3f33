//! A call graph that some other tool has computed.

mod delimited;
mod jcg;

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::export::doop;
use crate::text::{self, cannot_read};

/// The files that hold the edges in a folder of Doop's or of `export`'s, the most complete first.
const EDGE_FILES: [&str; 4] = ["AnyCallGraphEdge.csv", "CallGraphEdge.csv", doop::EDGES, "calls.csv"];

pub(crate) type Node = usize;

/// A call, from the instruction at an offset if the graph gives one.
pub(crate) type Call = (Option<u32>, Node);

/// A static call graph. Each name is held once, since one that covers the JDK has millions of edges.
#[derive(Debug, Default)]
pub struct Graph {
    nodes: FxHashMap<String, Node>,
    /// The calls that each node makes.
    calls: Vec<FxHashSet<Call>>,
}

impl Graph {
    /// Reads JCG's JSON, Doop's edges or a CSV file, which are told apart by their content.
    pub fn read(path: &Path) -> Result<Graph> {
        if path.is_dir() {
            let file = EDGE_FILES.iter().map(|name| path.join(name)).find(|file| file.is_file());
            let file = file.with_context(|| format!("{} holds no run and no call graph", path.display()))?;
            return Graph::read(&file);
        }
        let graph = Graph::parse(text::open(path)?).with_context(|| cannot_read(path))?;
        ensure!(!graph.nodes.is_empty(), "{} holds no methods", path.display());
        Ok(graph)
    }

    pub(crate) fn parse(mut text: impl BufRead) -> Result<Graph> {
        if text.fill_buf()?.trim_ascii_start().starts_with(b"{") {
            jcg::read(text)
        } else {
            delimited::read(text)
        }
    }

    /// Whether it has edges, and is not just a list of methods.
    pub fn has_calls(&self) -> bool {
        self.calls.iter().any(|calls| !calls.is_empty())
    }

    /// Whether its edges say which instruction makes the call.
    pub fn has_offsets(&self) -> bool {
        self.calls.iter().flatten().any(|(offset, _)| offset.is_some())
    }

    pub(crate) fn node(&self, method: &str) -> Option<Node> {
        self.nodes.get(method).copied()
    }

    /// The name of each node.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names = vec![""; self.calls.len()];
        self.nodes.iter().for_each(|(name, &node)| names[node] = name);
        names
    }

    pub(crate) fn calls_of(&self, caller: Node) -> impl Iterator<Item = Call> {
        self.calls[caller].iter().copied()
    }

    fn add_method(&mut self, method: String) -> Node {
        *self.nodes.entry(method).or_insert_with(|| {
            self.calls.push(FxHashSet::default());
            self.calls.len() - 1
        })
    }

    /// Tools write -1 for an offset that they do not know.
    fn add_call(&mut self, caller: Node, offset: Option<i64>, callee: Node) {
        self.calls[caller].insert((offset.and_then(|offset| offset.try_into().ok()), callee));
    }
}
