//! What `wiretap-tools` asks of a replay in order to describe a finding, or to make it happen.
//!
//! Moments are given in a thread's *own* points, which the order of the other threads does not change.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Note, ThreadId};

/// The contents of the file that the agent's option `errand` names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Errand {
    /// Replays until every trap has sprung, and writes a line of JSON for each: its index, its stack, and
    /// the class of the object there.
    Stacks {
        /// Where to look.
        traps: Vec<Trap>,
        /// Where to write.
        #[serde(with = "crate::format::header")]
        file: PathBuf,
    },
    /// Records a new history, which leaves the old one's schedule in order to reach a race or a deadlock.
    Steer(Course),
}

/// A moment between two points.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Trap {
    /// Whose moment it is.
    pub thread: ThreadId,
    /// How many points that thread has passed.
    pub points: u64,
    /// Where it is.
    pub place: Place,
    /// How often it has been there since the last of those points, not counting this time.
    pub repeats: u32,
}

/// Where a [`Trap`] lies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    /// Wherever a thread blocks on a monitor.
    Contention,
    /// In `Object.wait`.
    Wait,
    /// At an instruction.
    Code {
        /// The class's internal name.
        class: String,
        /// The method's name and descriptor, with nothing between.
        method: String,
        /// The offset in the original bytecode; -1 stands for the whole method.
        offset: i32,
        /// Whether it is after that, and not before.
        is_after: bool,
    },
}

/// How to get to a race or a deadlock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    /// Whether the run ends once all are held, at one variable. If not, they are then let go, to deadlock.
    pub is_race: bool,
    /// Where the finding's threads are held.
    pub holds: Vec<Hold>,
    /// How far the other threads go.
    pub leash: Leash,
    /// By thread, the own point after which the leash stops it. One that has none does not run.
    pub limits: Vec<Option<u64>>,
    /// Each thread that another started, after that other, in order.
    pub forks: Vec<(ThreadId, ThreadId)>,
}

/// Where one thread waits for the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Hold {
    /// Between two points.
    AtTrap(Trap),
    /// At this one of its own points.
    AtPoint(ThreadId, u64),
    /// In a wait that follows this one of its own points.
    InWait(ThreadId, u64),
}

/// When a [`Course`]'s limits apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Leash {
    Never,
    AfterFirstHold,
    Always,
}

/// What the replay of a steered run must know. It is stored in a note, as JSON under these names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steered {
    /// Where threads could hand over without a point.
    pub traps: Vec<Trap>,
    /// Whether the run ends at the last of those, in a race.
    pub is_race: bool,
}

impl Hold {
    /// Who is held, and after which of its own points.
    pub fn moment(&self) -> (ThreadId, u64) {
        match *self {
            Hold::AtTrap(Trap { thread, points, .. }) | Hold::AtPoint(thread, points) => (thread, points),
            Hold::InWait(thread, points) => (thread, points),
        }
    }
}

impl Course {
    /// What the new history notes of it.
    pub fn summary(&self) -> Steered {
        let traps = self.holds.iter().filter_map(|hold| match hold {
            Hold::AtTrap(trap) => Some(trap.clone()),
            _ => None,
        });
        Steered { traps: traps.collect(), is_race: self.is_race }
    }
}

impl Steered {
    /// That of a history with these notes, if it was steered.
    pub fn among(notes: &[Note]) -> Option<Steered> {
        notes.iter().find_map(|note| match note {
            Note::Steered(text) => serde_json::from_str(text).ok(),
            _ => None,
        })
    }

    /// Its stored form.
    pub fn to_note(&self) -> Note {
        Note::Steered(serde_json::to_string(self).unwrap_or_default())
    }
}
