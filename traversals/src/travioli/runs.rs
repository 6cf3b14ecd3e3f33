//! Cuts a context's reads into runs at each return to the first cell, and compares the runs as they come.

use super::rows::Cell;
use crate::Cost;

/// Runs are taken to agree beyond this many cells, so that one endless run does not keep the whole trace.
const CELLS_COMPARED: usize = 1 << 18;

#[derive(Default)]
pub struct Runs {
    /// The start of the longest run.
    pattern: Vec<Cell>,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    reads: u64,
    runs: u64,
    runs_of_several: u64,
    /// The length of the run in progress.
    length: usize,
    longest: usize,
    names_differ: bool,
    runs_differ: bool,
}

impl Runs {
    pub fn clear(&mut self) {
        self.pattern.clear();
        self.counts = Counts::default();
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) {
        let (counts, first) = (&mut self.counts, *self.pattern.first().unwrap_or(&cell));
        if cell == first {
            counts.runs += 1;
            counts.length = 0;
        }
        match self.pattern.get(counts.length) {
            Some(&expected) => counts.runs_differ |= cell != expected,
            None if counts.length < CELLS_COMPARED && !counts.runs_differ => self.pattern.push(cell),
            None => {}
        }
        counts.reads += 1;
        counts.length += 1;
        counts.longest = counts.longest.max(counts.length);
        counts.runs_of_several += u64::from(counts.length == 2);
        counts.names_differ |= cell.name != first.name;
    }

    /// Whether they cannot become redundant any more.
    pub fn differ(&self) -> bool {
        self.counts.runs_differ
    }

    pub fn are_redundant(&self) -> bool {
        let (runs, runs_of_several) = if self.counts.names_differ { (2, 1) } else { (3, 2) };
        !self.counts.runs_differ && self.counts.runs >= runs && self.counts.runs_of_several >= runs_of_several
    }

    pub fn cost(&self) -> Cost {
        let (Counts { reads, runs, .. }, longest) = (&self.counts, self.counts.longest as u64);
        let (wasted, scans) = if self.are_redundant() { (reads - longest, *runs) } else { (0, 0) };
        Cost { reads: *reads, wasted, scans, longest }
    }
}
