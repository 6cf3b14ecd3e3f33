//! Counts events by kind.

use std::fmt;

use serde::{Serialize, Serializer};
use wiretap_history::{Event, Kind, Kinds};

/// The length of a table that any [`Event::code`] can index.
pub const KIND_CODES: usize = 1 << (u32::BITS - Event::SUBJECT_BITS);

/// The kinds among `kinds` that are events, which points are not.
pub fn event_kinds(kinds: Kinds) -> Kinds {
    kinds.without(Kinds::of(&[Kind::Point]))
}

/// How many events there are of each kind.
pub struct Census {
    recorded: Kinds,
    by_code: [u64; KIND_CODES],
}

impl Census {
    /// No events yet. The `recorded` kinds are listed even if they never occur.
    pub fn new(recorded: Kinds) -> Census {
        Census { recorded, by_code: [0; KIND_CODES] }
    }

    /// Counts `events`.
    pub fn add(&mut self, events: &[Event]) {
        for event in events {
            self.by_code[usize::from(event.code())] += 1;
        }
    }

    /// The number of events.
    pub fn total(&self) -> u64 {
        self.rows().map(|(_, count)| count).sum()
    }

    fn rows(&self) -> impl Iterator<Item = (&'static str, u64)> {
        event_kinds(Kinds::of(Kind::ALL))
            .iter()
            .filter(|&kind| self.recorded.contains(kind) || self.by_code[kind as usize] > 0)
            .map(|kind| (kind.name(), self.by_code[kind as usize]))
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total();
        let width = total.to_string().len();
        self.rows()
            .chain([("total", total)])
            .try_for_each(|(name, count)| writeln!(f, "{name:14} {count:width$}"))
    }
}

impl Serialize for Census {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.rows())
    }
}
