//! What is known about a run's traversals once it has been read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use wiretap_findings::Frame;

/// Travioli's script and instruction ids, or a JVM method's id and a bytecode offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location(pub i32, pub i32);

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

/// Where a [`Location`] is in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A span of a script.
    Script {
        /// Relative to the working directory.
        file: String,
        /// The first line and column, then the last.
        span: [u32; 4],
    },
    /// A line of a JVM method.
    Method(Frame),
    /// A location that the trace does not describe.
    Unknown,
}

impl Place {
    pub(crate) fn frame(&self) -> Option<&Frame> {
        if let Place::Method(frame) = self { Some(frame) } else { None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Script { file, span: [line, column, last_line, last_column] } => {
                write!(f, "{file}[{line}:{column}-{last_line}:{last_column}]")
            }
            Place::Method(frame) => frame.fmt(f),
            Place::Unknown => f.write_str("unknown"),
        }
    }
}

/// How much reading a traversal point did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// All its reads.
    pub reads: u64,
    /// Those that only repeated an earlier scan.
    pub wasted: u64,
    /// How many scans took part in that repetition.
    pub scans: u64,
    /// The reads of the longest scan.
    pub longest: u64,
}

impl Cost {
    pub(crate) fn add(&mut self, other: Cost) {
        self.reads += other.reads;
        self.wasted += other.wasted;
        self.scans += other.scans;
        self.longest = self.longest.max(other.longest);
    }
}

/// A context whose reads walk over a structure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// The function at which the context starts.
    pub function: Location,
    /// The most reads in one activation of that function.
    pub most_reads: u64,
    /// Whether it walked the same cells again and again.
    pub is_redundant: bool,
    /// Over the whole run.
    pub cost: Cost,
    /// The ids of the full contexts of its reads.
    pub reached_from: BTreeSet<usize>,
    /// The ids of the contexts that wrote what it read.
    pub last_written: BTreeSet<usize>,
}

/// The traversals of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    /// The acyclic execution contexts by id, each with its outermost location first.
    pub contexts: Vec<Vec<Location>>,
    /// For each structure's name, its points by the id of their context.
    pub structures: BTreeMap<String, BTreeMap<usize, Point>>,
    /// The access graphs in DOT, by function.
    pub graphs: BTreeMap<Location, String>,
    /// Covers at least the locations above.
    pub places: BTreeMap<Location, Place>,
    /// How many activations were analysed.
    pub activations: u64,
    /// Of how many functions.
    pub functions: usize,
    /// How many of the activations lay so deep in an irregular recursion that only outer ones looked at their reads.
    pub abridged: u64,
}

impl Analysis {
    /// Where `location` is.
    pub fn place(&self, location: Location) -> &Place {
        self.places.get(&location).unwrap_or(&Place::Unknown)
    }

    /// Every point, after its structure's name and its context's id.
    pub(crate) fn points(&self) -> impl Iterator<Item = (&str, usize, &Point)> {
        self.structures
            .iter()
            .flat_map(|(name, points)| points.iter().map(move |(&id, point)| (name.as_str(), id, point)))
    }
}
