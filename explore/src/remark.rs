//! What the agent says about a guided run, in notes of its history.

use serde::{Deserialize, Serialize};
use wiretap_findings::Frame;
use wiretap_history::{Note, ThreadId};

use crate::{Extent, Stop};

/// One note of a guided run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remark {
    /// A survey is over.
    Surveyed(Survey),
    /// A thread that could have gone on was stopped. Only a run that follows segments says so.
    Preempted(Switch),
    /// A sleeping thread was chosen while others could have run.
    WokeEarly(Switch),
}

/// What the run with the strategy of this name found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// How much room there is for other schedules.
    pub extent: Extent,
    /// Where threads can be held.
    pub stops: Vec<Stop>,
}

/// A hand-over that the program did not ask for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    /// Its place in the schedule, from 0.
    pub hand_over: u64,
    /// The count of points.
    pub point: u64,
    /// The thread that was stopped, or woken.
    pub thread: ThreadId,
    /// That thread's stack, from the innermost frame to the first of the program's own.
    pub stack: Vec<Frame>,
}

impl Remark {
    /// The note that holds this.
    pub fn to_note(&self) -> Note {
        Note::Explored(serde_json::to_string(self).expect("a remark is plain data"))
    }

    /// The remarks among `notes`, without those of later releases.
    pub fn among(notes: &[Note]) -> impl Iterator<Item = Remark> {
        notes.iter().filter_map(|note| match note {
            Note::Explored(text) => serde_json::from_str(text).ok(),
            _ => None,
        })
    }
}
