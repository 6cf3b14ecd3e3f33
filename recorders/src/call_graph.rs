//! Writes `calls.tsv`, the call edges, and `lookups.tsv`, the classes that were looked up by name.

use std::collections::BTreeMap;
use std::io;

use wiretap_history::Kinds;

use crate::rows::{Edge, Lookup};
use crate::{Finding, Folder, Outputs, Recorder, Table, Wanted};

struct CallGraph {
    folder: Folder,
    edges: Table<Edge>,
    lookups: Table<Lookup>,
}

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    let folder = outputs.folder.clone();
    Ok(Box::new(CallGraph { edges: Table::create(&folder)?, lookups: Table::create(&folder)?, folder }))
}

impl Recorder for CallGraph {
    fn accepts(&self) -> Kinds {
        Kinds::NONE
    }

    fn wants(&self) -> Wanted {
        Wanted { edges: true, ..Wanted::default() }
    }

    fn found(&mut self, finding: Finding) -> io::Result<()> {
        match finding {
            Finding::Edge(edge) => self.edges.add(edge),
            Finding::Lookup(lookup) => self.lookups.add(lookup),
            Finding::Counts(edges) => Table::replace(&self.folder, &summed(edges)),
            _ => Ok(()),
        }
    }
}

/// Sorts the edges, and joins those of classes that were loaded twice.
fn summed(edges: &[Edge]) -> Vec<Edge> {
    let mut counts = BTreeMap::new();
    for edge in edges {
        *counts.entry(Edge { count: None, ..edge.clone() }).or_insert(0) += edge.count.unwrap_or(0);
    }
    counts.into_iter().map(|(edge, count)| Edge { count: Some(count), ..edge }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_of_one_name_are_summed() {
        let edge =
            |callee: &str, count| Edge { callee: callee.into(), count: Some(count), ..Edge::default() };
        assert_eq!(summed(&[edge("g", 1), edge("f", 2), edge("g", 3)]), [edge("f", 2), edge("g", 4)]);
    }
}
