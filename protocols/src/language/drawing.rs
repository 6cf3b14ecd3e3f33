//! An automaton as a graph.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Automaton, Next, StateId};

/// The most calls that one arrow names.
const MOST_LABELS: usize = 5;

impl Automaton {
    /// The automaton in Graphviz's language. A finished state has a double border.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph protocol {\n  new [shape=box, label=\"new\"];\n");
        for state in self.states() {
            let shape = if self.is_finished(state) { "doublecircle" } else { "circle" };
            _ = writeln!(dot, "  s{state} [shape={shape}, label=\"{state}\"];");
        }
        _ = writeln!(dot, "  new -> s{};", Self::START);
        for state in self.states() {
            for (target, mut labels) in self.arrows(state) {
                if labels.len() > MOST_LABELS {
                    let others = labels.drain(MOST_LABELS - 1..).count();
                    labels.push(format!("and {others} more"));
                }
                // Names hold no quote or backslash.
                _ = writeln!(dot, "  s{state} -> s{target} [label=\"{}\"];", labels.join("\\n"));
            }
        }
        dot + "}\n"
    }

    /// The states that `state` leads to, each with the calls and results that lead there.
    pub fn arrows(&self, state: StateId) -> BTreeMap<StateId, Vec<String>> {
        let mut arrows = BTreeMap::<_, Vec<_>>::new();
        for (method, next) in self.moves(state) {
            match next {
                Next::Always(target) => arrows.entry(*target).or_default().push(method.into()),
                Next::ByResult(arms) => {
                    for (result, target) in arms {
                        arrows.entry(*target).or_default().push(format!("{method}: {result}"));
                    }
                }
            }
        }
        arrows
    }
}
