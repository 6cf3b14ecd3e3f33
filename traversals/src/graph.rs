//! Access graphs: how a function gets from its variables to what it reads.

use std::collections::BTreeMap;
use std::fmt::Write;

use wiretap_findings::drawing::quoted;

use crate::Location;

/// Labels an edge that several names have taken.
pub const ANY_NAME: &str = "(*)";

/// `N` is the name of a variable, field or element.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node<N> {
    /// A variable of a function, or else a global one.
    Variable(Option<Location>, N),
    /// The reads in the context with this id.
    Read(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Plain,
    Traversed,
    Redundant,
}

pub struct Vertex<N> {
    pub role: Role,
    /// The name that leads to each [`Node::Read`]; `None` if there are several.
    pub edges: BTreeMap<usize, Option<N>>,
}

pub struct AccessGraph<N> {
    pub vertices: BTreeMap<Node<N>, Vertex<N>>,
}

impl<N> Default for AccessGraph<N> {
    fn default() -> Self {
        AccessGraph { vertices: BTreeMap::new() }
    }
}

impl<N: Clone + Ord> AccessGraph<N> {
    /// Adds `node` if it is new, and gives it at least this role.
    pub fn add(&mut self, node: Node<N>, role: Role) -> &mut Vertex<N> {
        let vertex = self.vertices.entry(node).or_insert(Vertex { role, edges: BTreeMap::new() });
        vertex.role = vertex.role.max(role);
        vertex
    }

    /// Adds an edge. Its target has to be [added](Self::add) too.
    pub fn connect(&mut self, from: Node<N>, name: Option<N>, to: usize) {
        let label = self.add(from, Role::Plain).edges.entry(to).or_insert_with(|| name.clone());
        if *label != name {
            *label = None;
        }
    }

    pub fn dot(&self, spell: impl Fn(&N) -> String) -> String {
        let mut dot = String::from("digraph access_graph {\nrankdir=\"LR\"\nnode [style=\"filled\"]\n");
        for (node, vertex) in &self.vertices {
            let (name, label) = match node {
                Node::Variable(_, name) => (quoted(&spell(name)), quoted(&spell(name))),
                Node::Read(id) => (id.to_string(), format!("\"{id}\"")),
            };
            let (fill, font) = match vertex.role {
                Role::Plain => ("white", "black"),
                Role::Traversed => ("grey", "black"),
                Role::Redundant => ("black", "white"),
            };
            _ = writeln!(dot, "{name} [fillcolor=\"{fill}\", fontcolor=\"{font}\", label = {label}]");
            for (target, label) in &vertex.edges {
                let label = quoted(&label.as_ref().map_or(ANY_NAME.into(), &spell));
                _ = writeln!(dot, "{name} -> {target} [label = {label}]");
            }
        }
        dot + "}\n"
    }
}

/// How a structure's name starts: with the function whose variable leads to it, if there is one.
pub fn root_name(function: Option<impl std::fmt::Display>) -> String {
    function.map_or("<global>".into(), |function| format!("({function})"))
}
