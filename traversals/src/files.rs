//! The files of results, in Travioli's formats, and the look-ups in them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::BuildHasher;
use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxBuildHasher;
use serde::de::DeserializeOwned;
use wiretap_findings::printable::Printable;

use crate::travioli::{SOURCE_MAP, read_source_map};
use crate::{Analysis, Location, Point};

/// Lists the structures and their points.
pub const TRAVERSALS: &str = "traversals.out";
/// Lists the contexts.
pub const CONTEXTS: &str = "aec.json";
/// Spells the locations.
pub const LOCATIONS: &str = "locations.json";
/// Starts the name of each access graph.
pub const GRAPH_PREFIX: &str = "ag_";

const IDS_SHOWN: usize = 5;

pub(crate) fn graph_name(function: Location) -> String {
    format!("{GRAPH_PREFIX}{function}")
}

/// Whether a file of this name is among the results, or a drawing of one.
pub fn is_result(name: &str) -> bool {
    [TRAVERSALS, CONTEXTS, LOCATIONS].contains(&name) || name.starts_with(GRAPH_PREFIX)
}

/// Each file's name and content. Up to `samples` structures of each kind are tagged, for review.
pub fn contents(analysis: &Analysis, samples: usize) -> impl Iterator<Item = (String, String)> {
    let places: Vec<_> =
        analysis.places.iter().map(|(location, place)| (location, place.to_string())).collect();
    let tables = [
        (TRAVERSALS, TraversalsFile { analysis, samples }.to_string()),
        (CONTEXTS, serde_json::to_string(&analysis.contexts).expect("lists are JSON")),
        (LOCATIONS, serde_json::to_string(&places).expect("lists are JSON")),
    ];
    let graphs = analysis.graphs.iter().map(|(&function, dot)| (graph_name(function) + ".dot", dot.clone()));
    tables.into_iter().map(|(name, content)| (name.into(), content)).chain(graphs)
}

/// The contexts in a folder of results, by id.
pub fn read_contexts(folder: &Path) -> Result<Vec<Vec<Location>>> {
    read_json(&folder.join(CONTEXTS))
}

/// The text of each location in a folder of results, ours or Travioli's.
pub fn read_locations(folder: &Path) -> Result<BTreeMap<Location, String>> {
    let (ours, theirs) = (folder.join(LOCATIONS), folder.join(SOURCE_MAP));
    if !ours.exists() && theirs.exists() {
        return Ok(read_source_map(&theirs)?
            .into_iter()
            .map(|(at, place)| (at, place.to_string()))
            .collect());
    }
    Ok(read_json::<Vec<_>>(&ours)?.into_iter().collect())
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    const MOST_MEBIBYTES: u64 = 4 << 10;
    let read = || anyhow::Ok(serde_json::from_str(&wiretap_text::read(path, MOST_MEBIBYTES)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

struct TraversalsFile<'a> {
    analysis: &'a Analysis,
    samples: usize,
}

impl TraversalsFile<'_> {
    /// Chooses by hash, so that the same run gives the same sample.
    fn sample(&self, is_wanted: impl Fn(&Point) -> bool) -> BTreeSet<&str> {
        let wanted = self.analysis.structures.iter().filter(|(_, points)| points.values().any(&is_wanted));
        let mut names: Vec<_> = wanted.map(|(name, _)| name.as_str()).collect();
        names.sort_by_cached_key(|name| FxBuildHasher.hash_one(name));
        names.into_iter().take(self.samples).collect()
    }

    fn write_point(&self, f: &mut fmt::Formatter<'_>, id: usize, point: &Point) -> fmt::Result {
        let kind = if point.is_redundant { "Redundant " } else { "" };
        writeln!(f, "{kind}Traversal point [{id}] upto {} times", point.most_reads)?;
        for &location in self.analysis.contexts[id].iter().rev() {
            writeln!(f, "    - {}", Printable(self.analysis.place(location)))?;
        }
        writeln!(f, "    # Analyzed Function: {}", Printable(self.analysis.place(point.function)))?;
        writeln!(f, "    # Access Graph: {}", graph_name(point.function))?;
        writeln!(f, "    # Reached from the following AECs: {}", first_ids(&point.reached_from))?;
        writeln!(f, "    # Last written at the following AECs: {}", first_ids(&point.last_written))
    }
}

impl fmt::Display for TraversalsFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let samples =
            [("traversal", self.sample(|_| true)), ("redundancy", self.sample(|it| it.is_redundant))];
        for (name, points) in &self.analysis.structures {
            write!(f, "+ Data structure: {}", Printable(name))?;
            for (kind, _) in samples.iter().filter(|(_, sample)| sample.contains(name.as_str())) {
                write!(f, " {{sampled {kind}}}")?;
            }
            writeln!(f)?;
            for (number, (&id, point)) in (1..).zip(points) {
                write!(f, "({number}) ")?;
                self.write_point(f, id, point)?;
            }
        }
        write!(f, "\n{}", Totals::of(self.analysis))
    }
}

fn first_ids(ids: &BTreeSet<usize>) -> String {
    let mut shown: Vec<_> = ids.iter().take(IDS_SHOWN).map(usize::to_string).collect();
    match ids.len() {
        0 => shown.push("unknown".into()),
        1..=IDS_SHOWN => {}
        _ => shown.push("...".into()),
    }
    shown.join(", ")
}

/// The last three lines of `traversals.out`.
#[derive(Clone, Debug)]
pub(crate) struct Totals(String);

impl Totals {
    pub fn of(analysis: &Analysis) -> Totals {
        let count = |is_wanted: fn(&Point) -> bool| {
            let (mut names, mut functions, mut ids) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
            for (name, id, point) in analysis.points().filter(|(_, _, point)| is_wanted(point)) {
                names.insert(name);
                functions.insert(point.function);
                ids.insert(id);
            }
            let (names, functions, ids) = (names.len(), functions.len(), ids.len());
            format!("{names} data structures in {functions} functions, across {ids} RAECs")
        };
        Totals(format!(
            "Done! Analyzed {} activations of {} functions.\nTraversed {}.\nRedundantly traversed {}.\n",
            analysis.activations,
            analysis.functions,
            count(|_| true),
            count(|point| point.is_redundant)
        ))
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
