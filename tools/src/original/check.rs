//! The original's `check`: monitors exclude each other, and each read sees the last write.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::fmt;

use rustc_hash::FxHashMap;
use wiretap_history::original::{Event, Object, Operation, Place, Thread, Value};

use super::Spelling;
use super::haskell::{self, Numbered, Shown};
use super::spelling::{self, text};

/// Checks a history's events, given in order from its start. It displays as the original's verdict.
pub struct Checker<'a> {
    spelling: &'a Spelling,
    last_writes: FxHashMap<Place, LastWrite>,
    monitors: FxHashMap<Object, Held>,
    /// The threads that have ever held a monitor.
    lockers: BTreeSet<Thread>,
    violation: Option<String>,
}

#[derive(Clone, Copy)]
struct LastWrite {
    index: u64,
    thread: Thread,
    order: i32,
    value: Value,
}

struct Held {
    outermost: Numbered,
    levels: u64,
}

/// What one event gave to remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Nothing that is worth a line of its own.
    Nothing,
    /// It reads a place that has had no write, which is no violation.
    NoEarlierWrite,
}

impl LastWrite {
    fn to(self, place: Place) -> Numbered {
        let LastWrite { index, thread, order, value } = self;
        Numbered { index, event: Event { thread, order, operation: Operation::Write(place, value) } }
    }
}

impl<'a> Checker<'a> {
    /// A checker that stands before the first event.
    pub fn new(spelling: &'a Spelling) -> Checker<'a> {
        let (last_writes, monitors, lockers) = Default::default();
        Checker { spelling, last_writes, monitors, lockers, violation: None }
    }

    /// Checks the event at `index`, unless an earlier one was a violation.
    #[inline]
    pub fn check(&mut self, index: u64, event: &Event) -> Finding {
        let &Event { thread, order, operation } = event;
        let outcome = match operation {
            _ if self.violation.is_some() => Ok(()),
            Operation::Acquire(monitor) => self.acquire(monitor, Numbered { index, event: *event }),
            Operation::Release(monitor) => self.release(monitor, thread),
            Operation::Write(place, value) => {
                self.last_writes.insert(place, LastWrite { index, thread, order, value });
                Ok(())
            }
            Operation::Read(place, value) => match self.last_writes.get(&place) {
                None => return Finding::NoEarlierWrite,
                Some(write) if write.value == value => Ok(()),
                Some(&write) => Err(self.overwritten(place, write)),
            },
            _ => Ok(()),
        };
        if let Err(reason) = outcome {
            self.violation = Some(format!("{}: {reason}", self.spelling.numbered(index, event)));
        }
        Finding::Nothing
    }

    /// The first event that broke a rule, and how.
    pub fn violation(&self) -> Option<&str> {
        self.violation.as_deref()
    }

    /// The line that warns of a [`Finding::NoEarlierWrite`].
    pub fn warning(&self, index: u64, read: &Event) -> String {
        self.spelling.numbered(index, read) + ": no value\n"
    }

    fn acquire(&mut self, monitor: Object, acquire: Numbered) -> Result<(), String> {
        let held = self.monitors.entry(monitor).or_insert(Held { outermost: acquire, levels: 0 });
        if held.outermost.event.thread != acquire.event.thread {
            return Err(format!("Already locked by [{}]", held.outermost));
        }
        held.levels += 1;
        self.lockers.insert(acquire.event.thread);
        Ok(())
    }

    fn release(&mut self, monitor: Object, thread: Thread) -> Result<(), String> {
        match self.monitors.entry(monitor) {
            Entry::Occupied(mut held) if held.get().outermost.event.thread == thread => {
                held.get_mut().levels -= 1;
                if held.get().levels == 0 {
                    held.remove();
                }
                Ok(())
            }
            _ => Err(format!("Not locked yet: {}", haskell::reference(monitor))),
        }
    }

    #[cold]
    fn overwritten(&self, place: Place, write: LastWrite) -> String {
        let Numbered { index, event } = write.to(place);
        format!(
            "Last value written to {} was: ({},{})",
            text(|out| self.spelling.place(place, out)),
            Shown(&*self.spelling.numbered(index, &event)),
            Shown(&*text(|out| spelling::value(write.value, out))),
        )
    }
}

impl fmt::Display for Checker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(violation) = self.violation() {
            return writeln!(f, "Left {}", Shown(violation));
        }
        let mut writes: Vec<_> = self.last_writes.iter().map(|(&place, write)| (place, write)).collect();
        writes.sort_unstable_by_key(|&(place, _)| place);
        let values = haskell::map(writes.iter().map(|&(place, write)| {
            (Shown(place), fmt::from_fn(move |f| write!(f, "({},{})", write.to(place), Shown(write.value))))
        }));

        let mut held: Vec<_> =
            self.monitors.iter().map(|(&monitor, held)| (monitor, held.outermost)).collect();
        held.sort_unstable_by_key(|&(monitor, _)| monitor);
        let locks = haskell::map(self.lockers.iter().map(|&thread| {
            let own = held.iter().filter(move |(_, acquire)| acquire.event.thread == thread);
            let own = own.map(|(monitor, acquire)| (haskell::reference(*monitor), acquire));
            (haskell::thread(thread), haskell::map(own))
        }));
        writeln!(f, "Right (Consistency {{_values = {values}, _locks = {locks}}})")
    }
}
