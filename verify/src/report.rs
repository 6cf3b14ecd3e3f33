//! The outcome of a verification.

use std::fmt;

use serde::Serialize;

use crate::Position;
use crate::java::JavaRun;

/// A verdict, and what it took.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The answer.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The search's figures.
    pub statistics: Statistics,
}

/// Whether the program is correct.
#[derive(Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
pub enum Verdict {
    /// It is, for all inputs.
    True {
        /// How that was shown.
        proof: Proof,
    },
    /// It is not.
    False {
        /// A run that was seen to fail.
        counterexample: Box<Counterexample>,
    },
    /// Neither was shown.
    Unknown {
        /// What stood in the way.
        reason: String,
    },
}

/// A way of showing that a program is correct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// Every path ran to its end.
    AllPaths,
    /// Invariants and summaries were guessed, and shown to be inductive.
    Invariants,
    /// Z3 solved the program's Horn clauses.
    HornClauses,
}

/// Inputs on which the program fails.
#[derive(Debug, Serialize)]
pub struct Counterexample {
    /// What the replay saw.
    pub failure: String,
    /// Where it happens.
    pub position: Position,
    /// The parameters of an OOX program's `main`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Assignment>,
    /// The inputs of a Java program.
    #[serde(flatten)]
    pub java: Option<JavaRun>,
}

/// A parameter's value.
#[derive(Debug, Serialize)]
pub struct Assignment {
    /// The parameter.
    pub name: String,
    /// Its value, as text.
    pub value: String,
}

/// Jip's figures. Paths are counted in the last round of the search, and a merged path counts once.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// The most statements on one path.
    pub depth: u64,
    /// The share of lines reached, in the methods that were entered.
    pub coverage: f64,
    /// Wall time.
    pub seconds: f64,
    /// Paths that ran to an end.
    pub paths_explored: u64,
    /// Branches found to be infeasible.
    pub paths_pruned: u64,
    /// Pairs of states that became one.
    pub merges: u64,
    /// The mean chance that a branch was checked.
    pub prune_probability: f64,
    /// Queries that had been answered before.
    pub cache_hits: u64,
    /// Queries that went to the solver.
    pub smt_calls: u64,
    #[serde(skip)]
    pub(crate) prune_chances: u64,
}

impl Statistics {
    pub(crate) fn note_prune_chance(&mut self, percent: u32) {
        self.prune_chances += 1;
        self.prune_probability +=
            (f64::from(percent) / 100.0 - self.prune_probability) / self.prune_chances as f64;
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::True { .. } => "True",
            Self::False { .. } => "False",
            Self::Unknown { .. } => "Unknown",
        })
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AllPaths => "every path was explored",
            Self::Invariants => "inductive invariants and summaries",
            Self::HornClauses => "a checked solution of the Horn clauses",
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}:{})", self.method, self.file, self.line)
    }
}
