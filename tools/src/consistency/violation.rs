//! An event that cannot have happened.

use std::fmt;

use serde::Serialize;
use wiretap_history::{ObjectId, ThreadId};

use crate::subject::Location;
use crate::value::Value;

/// An event, and the rule that it breaks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// As `parse` prints it; `None` if threads ran in parallel.
    pub position: Option<String>,
    /// The event's thread.
    pub thread: ThreadId,
    /// The name of the event's kind.
    pub kind: &'static str,
    /// The event's object; 0 if it has none.
    pub object: ObjectId,
    /// Where in the code, for the kinds that say.
    pub location: Option<Location>,
    /// What is wrong.
    #[serde(flatten)]
    pub fault: Fault,
}

/// What is wrong with an event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "fault", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the messages below explain each")]
pub enum Fault {
    WrongValue { field: String, expected: Value, found: Value },
    NotHeld,
    NotInnermost { innermost: ObjectId },
    OwnedByAnother { owner: ThreadId },
    NotWaiting,
    OrderDoesNotRise { previous: u64, order: u64 },
    EndsHolding { monitor: ObjectId },
    AfterEnd,
    ForkAfterBegin { other: u64 },
    JoinBeforeEnd { other: u64 },
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::WrongValue { field, expected, found } => {
                write!(f, "saw {found} in {field}, whose last known value is {expected}")
            }
            Fault::NotHeld => write!(f, "the thread does not hold this monitor"),
            Fault::NotInnermost { innermost } => {
                write!(f, "#{innermost} was entered later and is still held")
            }
            Fault::OwnedByAnother { owner } => write!(f, "t{owner} owns this monitor"),
            Fault::NotWaiting => write!(f, "the thread was not waiting on this monitor"),
            Fault::OrderDoesNotRise { previous, order } => {
                write!(f, "order {order} follows order {previous}")
            }
            Fault::EndsHolding { monitor } => write!(f, "the thread still holds #{monitor}"),
            Fault::AfterEnd => write!(f, "the thread has already ended"),
            Fault::ForkAfterBegin { other } => write!(f, "t{other} has already begun"),
            Fault::JoinBeforeEnd { other } => write!(f, "t{other} has not ended"),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(f, "{position} ")?;
        }
        write!(f, "t{} {}", self.thread, self.kind)?;
        if self.object != 0 {
            write!(f, " #{}", self.object)?;
        }
        if let Some(location) = &self.location {
            write!(f, " at {location}")?;
        }
        write!(f, ": {}", self.fault)
    }
}
