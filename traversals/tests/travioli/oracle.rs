//! Travioli's rules as they are stated, with sets and copies, and no thought for speed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use wiretap_traversals::{Analysis, Location, Point};

use crate::LIBRARY;
use crate::programs::{Cell, Row};

/// Each activation's call site and function, from the bottom up.
type Calls = Vec<(Location, Location)>;

#[derive(Clone)]
struct Read {
    calls: Calls,
    at: Location,
    cell: Cell,
    value: u32,
}

#[derive(Default)]
struct Activation {
    reads: Vec<Read>,
    written: HashSet<Cell>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Variable(Option<Location>, u32),
    Context(usize),
}

#[derive(Default)]
struct Vertex {
    is_traversed: bool,
    is_redundant: bool,
    most_reads: u64,
    edges: BTreeMap<usize, String>,
}

type Graph = BTreeMap<Node, Vertex>;

#[derive(Default)]
struct Oracle {
    last_writes: HashMap<Cell, (Calls, Location)>,
    roots: HashMap<u32, Option<Location>>,
    graphs: BTreeMap<Location, Graph>,
    points: HashMap<usize, Point>,
    analysis: Analysis,
}

pub fn analyse(rows: &[Row]) -> Analysis {
    let (mut oracle, mut stack) = (Oracle::default(), vec![Activation::default()]);
    let mut calls = vec![(Location(0, 0), Location(0, 0))];
    for &row in rows {
        match row {
            Row::Access(letter, at, receiver, cell, value) => {
                if "RW".contains(letter) {
                    oracle.roots.entry(cell.0).or_default();
                }
                let depth = stack.len() - if letter == 'D' { 2 } else { 1 };
                let mut cells = vec![cell, (receiver, cell.1)];
                cells.dedup();
                for cell in cells.into_iter().filter(|cell| cell.0 != 0) {
                    if "WPD".contains(letter) {
                        stack[depth].written.insert(cell);
                        oracle.last_writes.insert(cell, (calls[..=depth].to_vec(), at));
                    } else if !stack[depth].written.contains(&cell) && oracle.last_writes.contains_key(&cell)
                    {
                        stack[depth].reads.push(Read { calls: calls.clone(), at, cell, value });
                    }
                }
            }
            Row::Call(site, function, frame) => {
                oracle.roots.insert(frame, Some(function));
                calls.push((site, function));
                stack.push(Activation::default());
            }
            Row::End => {
                let (callee, (_, function)) = (stack.pop().unwrap(), calls.pop().unwrap());
                let caller = stack.last_mut().unwrap();
                caller
                    .reads
                    .extend(callee.reads.iter().filter(|read| !caller.written.contains(&read.cell)).cloned());
                caller.written.extend(callee.written);
                if function.0 != LIBRARY {
                    oracle.analyse_activation(function, calls.len(), &callee.reads);
                }
            }
        }
    }
    oracle.finish()
}

impl Oracle {
    fn context(&mut self, calls: &[(Location, Location)], at: Location) -> usize {
        let (mut sequence, mut top) = (vec![at], calls.len() - 1);
        while let lowest @ 1.. = calls.iter().position(|call| call.1 == calls[top].1).unwrap() {
            sequence.insert(0, calls[lowest].0);
            top = lowest - 1;
        }
        let contexts = &mut self.analysis.contexts;
        contexts.iter().position(|known| *known == sequence).unwrap_or_else(|| {
            contexts.push(sequence);
            contexts.len() - 1
        })
    }

    fn analyse_activation(&mut self, function: Location, depth: usize, reads: &[Read]) {
        self.analysis.activations += 1;
        let mut ancestors: HashMap<u32, HashSet<u32>> = HashMap::new();
        let (mut groups, mut counts) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        let mut seen = HashMap::new();
        self.graphs.entry(function).or_default();
        for &Read { ref calls, at, cell: cell @ (source, name), value } in reads {
            let (id, full) = (self.context(&calls[depth..], at), self.context(calls, at));
            let (writer, written_at) = self.last_writes[&cell].clone();
            let write = self.context(&writer, written_at);
            let point = self.points.entry(id).or_default();
            point.function = function;
            point.reached_from.insert(full);
            point.last_written.insert(write);

            if value != 0 {
                ancestors.entry(value).or_default();
                let inherited = ancestors.get(&source).cloned().unwrap_or([source].into());
                ancestors.entry(value).or_default().extend(inherited.into_iter().chain([value]));
            }
            if !self.roots.contains_key(&source) {
                groups.entry(id).or_default().push(cell);
            }
            let graph = self.graphs.entry(function).or_default();
            let target = if let Some(&from) = seen.get(&source) {
                let label = graph.entry(from).or_default().edges.entry(id).or_insert(name.to_string());
                if *label != name.to_string() {
                    *label = "(*)".into();
                }
                *counts.entry(id).or_insert(0) += 1;
                Node::Context(id)
            } else if let Some(&root) = self.roots.get(&source) {
                Node::Variable(root, name)
            } else {
                continue;
            };
            graph.entry(target).or_default();
            seen.insert(value, target);
        }

        let is_above =
            |a: Cell, b: Cell| a != b && ancestors.get(&b.0).is_some_and(|above| above.contains(&a.0));
        for (id, count) in counts {
            let vertex = self.graphs.entry(function).or_default().entry(Node::Context(id)).or_default();
            let (cells, first) = (&groups[&id], groups[&id].iter().take(101));
            let is_traversed = first.clone().any(|&a| first.clone().any(|&b| is_above(a, b)));
            vertex.is_traversed |= is_traversed;
            vertex.is_redundant |= is_traversed && is_redundant(cells);
            vertex.most_reads = vertex.most_reads.max(count);
        }
    }

    fn finish(mut self) -> Analysis {
        for (&function, graph) in &std::mem::take(&mut self.graphs) {
            let mut dot = String::new();
            for (&node, vertex) in graph {
                let (name, label) = match node {
                    Node::Context(id) => (id.to_string(), id.to_string()),
                    Node::Variable(root, name) => {
                        let root = root.map_or("<global>".into(), |Location(script, id)| {
                            let file = if script == LIBRARY { "node_modules/b.js" } else { "a.js" };
                            format!("({file}[{id}:1-{id}:2])")
                        });
                        self.name_structures(graph, vertex, &format!("{root}.{name}"), &BTreeSet::new());
                        (format!("\"{name}\""), name.to_string())
                    }
                };
                let colours = [("white", "black"), ("grey", "black"), ("black", "white")];
                let (fill, font) =
                    colours[usize::from(vertex.is_traversed) + usize::from(vertex.is_redundant)];
                dot += &format!("{name} [fillcolor=\"{fill}\", fontcolor=\"{font}\", label = \"{label}\"]\n");
                dot.extend(
                    vertex.edges.iter().map(|(to, label)| format!("{name} -> {to} [label = \"{label}\"]\n")),
                );
            }
            self.analysis.graphs.insert(function, dot);
        }
        Analysis { functions: self.analysis.graphs.len(), ..self.analysis }
    }

    fn name_structures(&mut self, graph: &Graph, from: &Vertex, name: &str, path: &BTreeSet<usize>) {
        for (&id, label) in from.edges.iter().filter(|(id, _)| !path.contains(id)) {
            let vertex = &graph[&Node::Context(id)];
            match vertex.is_traversed {
                true => self.collect(graph, id, name, &mut path.clone()),
                false => {
                    self.name_structures(graph, vertex, &format!("{name}.{label}"), &(path | &[id].into()))
                }
            }
        }
    }

    fn collect(&mut self, graph: &Graph, id: usize, name: &str, visited: &mut BTreeSet<usize>) {
        if !visited.insert(id) {
            return;
        }
        let vertex = &graph[&Node::Context(id)];
        if vertex.is_traversed {
            let points = self.analysis.structures.entry(name.into()).or_default();
            let point = points.entry(id).or_insert(self.points[&id].clone());
            point.is_redundant |= vertex.is_redundant;
            point.most_reads = point.most_reads.max(vertex.most_reads);
        }
        vertex.edges.keys().for_each(|&next| self.collect(graph, next, name, visited));
    }
}

fn is_redundant(cells: &[Cell]) -> bool {
    let mut runs: Vec<_> = cells.chunk_by(|_, &next| next != cells[0]).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let (fewest, long_ones) = if cells.iter().any(|cell| cell.1 != cells[0].1) { (2, 1) } else { (3, 2) };
    runs.len() >= fewest && runs[long_ones - 1].len() >= 2 && runs.iter().all(|run| runs[0].starts_with(run))
}
