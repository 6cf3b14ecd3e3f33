//! Writes `calls.tsv`, the call edges, and `lookups.tsv`, the classes that were looked up by name.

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
            Finding::Counts(edges) => Table::replace(&self.folder, summed(edges)),
            _ => Ok(()),
        }
    }
}

/// Sorts the edges, and joins those of classes that were loaded twice.
fn summed<'e>(counted: &[(&'e Edge, u64)]) -> impl Iterator<Item = Edge> + use<'e> {
    let mut counted = counted.to_vec();
    counted.sort_unstable();
    counted.dedup_by(|(edge, count), (earlier, sum)| (edge == earlier).then(|| *sum += *count).is_some());
    counted.into_iter().map(|(edge, count)| Edge { count: Some(count), ..edge.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_of_one_name_are_summed() {
        let edge = |callee: &str, count| Edge { callee: callee.into(), count, ..Edge::default() };
        let (f, g) = (edge("f", None), edge("g", None));
        let sums: Vec<_> = summed(&[(&g, 1), (&f, 2), (&g, 3)]).collect();
        assert_eq!(sums, [edge("f", Some(2)), edge("g", Some(4))]);
    }
}
