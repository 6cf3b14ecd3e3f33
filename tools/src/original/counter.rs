//! Counts the original's events by kind.

use std::fmt;

use serde::{Serialize, Serializer};
use wiretap_history::original::Operation::{self, *};

/// The kinds in the order in which `count` lists them, as one and as many.
const KINDS: [(&str, &str); 12] = [
    ("synch", "synchs"),
    ("acquire", "acquires"),
    ("request", "requests"),
    ("release", "releases"),
    ("fork", "forks"),
    ("join", "joins"),
    ("read", "reads"),
    ("write", "writes"),
    ("begin", "begins"),
    ("end", "ends"),
    ("branch", "branches"),
    ("enter", "enters"),
];

#[inline]
fn kind_index(operation: &Operation) -> usize {
    match operation {
        Synch(_) => 0,
        Acquire(_) => 1,
        Request(_) => 2,
        Release(_) => 3,
        Fork(_) => 4,
        Join(_) => 5,
        Read(..) => 6,
        Write(..) => 7,
        Begin => 8,
        End => 9,
        Branch => 10,
        Enter(..) => 11,
    }
}

/// The word for an operation's kind.
pub(super) fn kind_name(operation: &Operation) -> &'static str {
    KINDS[kind_index(operation)].0
}

/// How many events there are of each kind.
#[derive(Default)]
pub struct Counter([u64; KINDS.len()]);

impl Counter {
    /// Counts one event.
    #[inline]
    pub fn add(&mut self, operation: &Operation) {
        self.0[kind_index(operation)] += 1;
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = KINDS.iter().zip(self.0).map(|((_, kinds), count)| format!("{kinds} = {count}"));
        writeln!(f, "Counter {{{}}}", fields.collect::<Vec<_>>().join(", "))
    }
}

impl Serialize for Counter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(KINDS.iter().map(|(kind, _)| kind).zip(self.0))
    }
}
