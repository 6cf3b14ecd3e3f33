//! The call graph for Graphviz.

use std::collections::BTreeMap;
use std::io::{self, Write};

use wiretap_recorders::rows::Via;

use crate::Run;
use crate::comparison::kind;

/// Writes a node for each method, and an arrow for each way in which one calls another.
pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph calls {{\n  rankdir=LR;\n  node [shape=box];")?;
    let (mut nodes, mut arrows) = (BTreeMap::new(), BTreeMap::new());
    let ends = run.edges().flat_map(|edge| [&edge.caller, &edge.callee]);
    for method in run.methods.iter().flatten().chain(ends) {
        if !nodes.contains_key(method) {
            let label = if method.is_empty() { "JVM".into() } else { escaped(method) };
            writeln!(out, "  n{} [label=\"{label}\"];", nodes.len())?;
            nodes.insert(method, nodes.len());
        }
    }
    for edge in run.edges() {
        let way = Some(kind(edge)).filter(|&kind| kind != Via::Direct.word()).unwrap_or_default();
        let sum = arrows.entry((nodes[&edge.caller], nodes[&edge.callee], way)).or_insert(Some(0u64));
        *sum = sum.zip(edge.count).map(|(sum, count)| sum.saturating_add(count));
    }
    for ((from, to, way), count) in arrows {
        let label = format!("{way} {}", count.map(|count| count.to_string()).unwrap_or_default());
        let style = if way.is_empty() { "" } else { ", style=dashed" };
        writeln!(out, "  n{from} -> n{to} [label=\"{}\"{style}];", label.trim())?;
    }
    writeln!(out, "}}")
}

/// In a label, Graphviz gives a meaning to backslashes and to HTML's entities.
fn escaped(name: &str) -> String {
    let name = name.replace(char::is_control, "\u{fffd}");
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
