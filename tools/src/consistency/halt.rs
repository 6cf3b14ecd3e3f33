//! Why a check stops before the end of its history.

use std::fmt;

use crate::subject::UnknownSubject;

/// What keeps a [`Checker`](super::Checker) from going on.
#[derive(Debug)]
pub enum Halt {
    /// The history is damaged.
    Damaged(UnknownSubject),
    /// The places that the run touched are too many to remember.
    OutOfRoom {
        /// How many events were checked.
        events: u64,
        /// How many violations were among them.
        violations: u64,
    },
}

impl From<UnknownSubject> for Halt {
    fn from(subject: UnknownSubject) -> Halt {
        Halt::Damaged(subject)
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Halt::Damaged(subject) => subject.fmt(f),
            Halt::OutOfRoom { events, violations } => write!(
                f,
                "gave up after {events} events, with {violations} violations so far: the fields and elements \
                 that the run touched need more than 16 GB, or than this machine has"
            ),
        }
    }
}

impl std::error::Error for Halt {}
