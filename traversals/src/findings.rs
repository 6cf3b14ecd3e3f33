//! The traversals as people and scripts get them: one for each line and structure, the costliest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use wiretap_findings::printable::Printable;
use wiretap_findings::{Frame, Sources};

use crate::files::{Totals, graph_name};
use crate::{Analysis, Cost, Growth, Location, Place, Point};

/// How many callers a listing shows.
const CALLERS_SHOWN: usize = 6;

/// A line that traverses a structure.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The method that holds the line. For a script, the function that was analysed.
    pub method: String,
    /// The source file's name.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// The way to the structure from a variable.
    pub structure: String,
    /// The reads wasted if the traversal is redundant, and otherwise all.
    pub reads: u64,
    /// Whether it walks the same cells again and again.
    pub redundant: bool,
    /// How often it does so.
    pub scans: u64,
    /// The reads of the longest scan.
    pub longest: u64,
    /// The line and its callers, innermost first.
    pub context: Vec<String>,
    /// The name of the access graph's file, without `.dot`.
    pub graph: String,
    /// How the reads grew from a run on a smaller input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// The key of the access graph in the analysis.
    #[serde(skip)]
    pub function: Location,
    /// The same as `context`, if the lines are in JVM methods.
    #[serde(skip)]
    pub frames: Vec<Frame>,
}

/// All the findings of a run.
#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// By reads wasted.
    pub redundant: Vec<Finding>,
    /// Every traversal, the redundant ones first.
    pub traversals: Vec<Finding>,
    #[serde(skip)]
    totals: Totals,
}

impl Findings {
    /// Merges the points that share a line and a structure. Each finding has the context of its costliest.
    pub fn of(analysis: &Analysis) -> Findings {
        let mut points: Vec<_> = analysis.points().collect();
        points
            .sort_by_key(|(_, _, point)| Reverse((point.is_redundant, point.cost.wasted, point.cost.reads)));
        let mut merged: BTreeMap<_, (Finding, Cost)> = BTreeMap::new();
        for (structure, id, point) in points {
            let finding = Finding::at(analysis, structure, id, point);
            let key = (finding.method.clone(), finding.file.clone(), finding.line, structure);
            let (finding, cost) = merged.entry(key).or_insert((finding, Cost::default()));
            if finding.redundant == point.is_redundant {
                cost.add(point.cost);
            }
        }
        let priced = |(finding, cost): (Finding, Cost)| Finding {
            reads: if finding.redundant { cost.wasted } else { cost.reads },
            scans: cost.scans,
            longest: cost.longest,
            ..finding
        };
        let mut traversals: Vec<_> = merged.into_values().map(priced).collect();
        traversals.sort_by_key(|finding| Reverse((finding.redundant, finding.reads)));
        let redundant = traversals.iter().take_while(|finding| finding.redundant).cloned().collect();
        Findings { redundant, traversals, totals: Totals::of(analysis) }
    }

    /// Shows the first `top` redundant traversals, then the totals.
    pub fn listing<'a>(&'a self, top: usize, sources: &'a Sources) -> Listing<'a> {
        Listing { findings: self, top, sources }
    }
}

impl Finding {
    fn at(analysis: &Analysis, structure: &str, id: usize, point: &Point) -> Finding {
        let full = &analysis.contexts[point.reached_from.first().copied().unwrap_or(id)];
        let places = full.iter().rev().map(|&location| analysis.place(location));
        let function = || analysis.place(point.function).to_string();
        let (method, file, line) = match places.clone().next() {
            Some(Place::Method(frame)) => (frame.qualified_method(), frame.file.clone(), frame.line),
            Some(Place::Script { file, span }) => (function(), Some(file.clone()), Some(span[0])),
            Some(Place::Unknown) | None => (function(), None, None),
        };
        Finding {
            method,
            file,
            line,
            structure: structure.into(),
            reads: 0,
            redundant: point.is_redundant,
            scans: 0,
            longest: 0,
            context: places.clone().map(Place::to_string).collect(),
            graph: graph_name(point.function),
            growth: None,
            function: point.function,
            frames: places.filter_map(Place::frame).cloned().collect(),
        }
    }

    /// The text of the line.
    pub fn quote(&self, sources: &Sources) -> Option<String> {
        match self.frames.first() {
            Some(frame) => sources.quote(frame),
            None => sources.quote_file(self.file.as_ref()?, self.line?),
        }
    }
}

/// [`Findings`] as text for a terminal, or as JSON.
#[derive(Serialize)]
pub struct Listing<'a> {
    #[serde(flatten)]
    findings: &'a Findings,
    #[serde(skip)]
    top: usize,
    #[serde(skip)]
    sources: &'a Sources,
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Findings { redundant, totals, .. } = self.findings;
        for (rank, finding) in (1..).zip(redundant).take(self.top) {
            let Finding { reads, scans, longest, structure, .. } = finding;
            writeln!(f, "{rank}. {reads} reads wasted in {scans} scans of up to {longest} cells")?;
            writeln!(f, "   of {}", Printable(structure))?;
            for (depth, place) in finding.context.iter().enumerate().take(1 + CALLERS_SHOWN) {
                writeln!(f, "   {} {}", if depth == 0 { "at" } else { "from" }, Printable(place))?;
                if depth == 0
                    && let Some(quote) = finding.quote(self.sources)
                {
                    writeln!(f, "       {}", Printable(quote))?;
                }
            }
            if let Some(hidden @ 1..) = finding.context.len().checked_sub(1 + CALLERS_SHOWN) {
                writeln!(f, "   from {hidden} more")?;
            }
            if let Some(growth) = finding.growth {
                writeln!(f, "   {growth}")?;
            }
            writeln!(f)?;
        }
        if let Some(hidden @ 1..) = redundant.len().checked_sub(self.top) {
            writeln!(f, "{hidden} more; --top shows them.\n")?;
        }
        totals.fmt(f)
    }
}
