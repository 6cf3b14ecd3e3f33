//! How to verify. Only the array size can change a verdict to its opposite.

use std::time::Duration;

use crate::SolverCommand;

/// The limits and strategies of a verification.
#[derive(Clone)]
pub struct Options {
    /// The solver to ask.
    pub solver: SolverCommand,
    /// The most statements on a path. With a limit, only paths are explored, and no proof is sought.
    pub depth: Option<u64>,
    /// Wall time.
    pub time: Duration,
    /// The one side to run, if not both.
    pub only: Option<Side>,
    /// When to ask whether a path is feasible.
    pub pruning: Pruning,
    /// When to join paths.
    pub merging: Merging,
    /// How often intervals are narrowed after each condition. With 0, the solver decides everything.
    pub narrowing_rounds: u32,
    /// The length of every input array of an OOX program.
    pub array_size: Option<u32>,
    /// Is told about each state as it reaches a statement.
    pub observer: Option<fn(&str)>,
}

impl Options {
    /// The defaults.
    pub fn new(solver: SolverCommand) -> Self {
        Self {
            solver,
            depth: None,
            time: Duration::from_secs(60),
            only: None,
            pruning: Pruning::Constant,
            merging: Merging::Branches,
            narrowing_rounds: 1,
            array_size: None,
            observer: None,
        }
    }
}

/// The two halves of a verification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Unrolls loops and recursion.
    Search,
    /// Seeks invariants and summaries, and never a counterexample.
    Proof,
}

/// How often a branch's feasibility is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruning {
    /// Always.
    Constant,
    /// One time in four.
    Probabilistic,
    /// More often after a check that pruned a path, and less often after one that did not.
    Adaptive,
}

/// Which states are joined when they reach the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merging {
    /// None.
    Never,
    /// The two sides of a branch, and any states that have become too many.
    Branches,
    /// All.
    Always,
}
