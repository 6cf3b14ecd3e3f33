//! A run of a JVM as a [`Trace`].
//!
//! A first pass over the events finds the objects that threads share. A second *lowers* what happens to those to
//! steps, and keeps them on a tape. Each step remembers its event, so that a replay can be sent back to it.

mod accesses;
mod anchors;
mod collections;
mod courses;
mod describing;
mod locks;
mod lowering;
mod operands;
mod sharing;
mod sites;
mod steps;
mod tape;
mod variables;

use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_history::Kind::*;
use wiretap_history::{Detail, History, Kinds, Names, ObjectId, SiteId, ThreadId};

pub use self::describing::{Described, Snapshot, Stacks};
use self::lowering::Lowering;
use self::sharing::Sharing;
use self::tape::Tape;
use crate::{Step, Trace};

/// The events that prediction needs.
pub const KINDS: Kinds = Kinds::of(&[
    Allocate,
    ReadField,
    WriteField,
    ReadElement,
    WriteElement,
    Acquire,
    Release,
    Wait,
    Wake,
    Notify,
    NotifyAll,
    Fork,
    Begin,
    End,
    Join,
])
.union(Detail::Synchronisation.kinds());

/// The agent's options that give those events and no others.
pub const OPTIONS: [(&str, &str); 3] = [
    ("values", "few"),
    ("detail", "synchronisation"),
    (
        "wiretappers",
        "YieldObject+ReadObject+ReadPrimitive+WriteObject+WritePrimitive+AcquireLock+ReleaseLock+WaitLock+ForkThread+JoinThread",
    ),
];

/// The steps of a history that has all of [`KINDS`].
pub struct Lowered {
    events: History,
    names: Names,
    tape: Tape,
    /// Where the program made each shared object.
    allocations: FxHashMap<ObjectId, SiteId>,
    /// Each parent and child, in order.
    forks: Vec<(ThreadId, ThreadId)>,
}

impl Lowered {
    /// The steps go into a nameless file in `folder`, or else among the temporary files.
    /// `progress` hears of each event twice.
    pub fn new(events: &History, folder: &Path, progress: &dyn Fn(usize)) -> Result<Lowered> {
        let names = events.names()?;
        let sharing = Sharing::of(events, progress)?;
        let mut lowering = Lowering::new(&names, &sharing, Tape::new(folder)?);
        let mut reader = events.events();
        while let Some(batch) = reader.next()? {
            lowering.take(batch)?;
            progress(batch.events.len());
        }
        let (tape, allocations, forks) = lowering.finish()?;
        Ok(Lowered { events: events.clone(), names, tape, allocations, forks })
    }
}

impl Trace for Lowered {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        self.tape.scan(take)
    }
}
