//! Compares two runs, to tell the redundancy that grows faster than the input from the bounded kind.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{Finding, Findings};

/// Reads that grow with a higher power of the size grow faster than linearly.
const LINEAR_POWER: f64 = 1.3;
/// A size that changed by less says nothing.
const LEAST_GROWTH: f64 = 1.2;

/// How a redundant traversal changed between two runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Growth {
    /// The reads wasted in the smaller run.
    pub reads_before: u64,
    /// By what factor the structure or the number of scans grew, whichever grew more.
    pub size_factor: f64,
    /// The power of that factor by which the reads grew; none if the size hardly changed.
    pub power: Option<f64>,
    /// Whether the reads grew faster than the size.
    pub superlinear: bool,
}

impl Growth {
    fn between(before: &Finding, after: &Finding) -> Growth {
        let factor = |of: fn(&Finding) -> u64| of(after).max(1) as f64 / of(before).max(1) as f64;
        let size_factor = factor(|it| it.longest).max(factor(|it| it.scans));
        // With the first scan, since the waste alone grows faster than linearly from next to nothing.
        let power =
            (size_factor >= LEAST_GROWTH).then(|| factor(|it| it.reads + it.longest).log(size_factor));
        let superlinear = power.is_some_and(|power| power > LINEAR_POWER);
        Growth { reads_before: before.reads, size_factor, power, superlinear }
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Growth { reads_before, size_factor, .. } = self;
        let Some(power) = self.power else {
            return write!(f, "does not grow: {reads_before} in the smaller run");
        };
        let verdict = if self.superlinear { "faster than linearly" } else { "linearly at most" };
        write!(
            f,
            "grows {verdict}, as n^{power:.1}: from {reads_before} reads, for {size_factor:.1} times the size"
        )
    }
}

impl Findings {
    /// Notes how each redundant traversal grew from a run on a smaller input, and puts the superlinear first.
    pub fn compare_with(&mut self, smaller: &Findings) {
        let key = |it: &Finding| (it.method.clone(), it.file.clone(), it.line, it.structure.clone());
        let before: FxHashMap<_, _> =
            smaller.redundant.iter().map(|finding| (key(finding), finding)).collect();
        for finding in &mut self.redundant {
            finding.growth = before.get(&key(finding)).map(|before| Growth::between(before, finding));
        }
        self.redundant.sort_by_key(|finding| !finding.growth.is_some_and(|growth| growth.superlinear));
        self.traversals[..self.redundant.len()].clone_from_slice(&self.redundant);
    }
}
