//! Follows when threads begin and end.

use rustc_hash::FxHashSet;
use wiretap_history::{ThreadId, Threads};

use super::Fault;

/// The threads that have begun and ended. Numbers have 64 bits here, as in a `Fork` or `Join`.
pub struct Lifetimes {
    /// Whether the events of different threads can be compared.
    is_ordered: bool,
    begun: FxHashSet<u64>,
    ended: FxHashSet<u64>,
}

impl Lifetimes {
    pub fn new(threads: Threads) -> Lifetimes {
        Lifetimes {
            is_ordered: threads == Threads::Serial,
            begun: FxHashSet::default(),
            ended: FxHashSet::default(),
        }
    }

    /// A thread may begin without a `Fork`, as `main` and the JVM's own do; but none may follow.
    pub fn fork(&self, other: u64) -> Result<(), Fault> {
        if self.is_ordered && self.begun.contains(&other) {
            Err(Fault::ForkAfterBegin { other })
        } else {
            Ok(())
        }
    }

    pub fn begin(&mut self, thread: ThreadId) {
        self.begun.insert(thread.into());
    }

    pub fn end(&mut self, thread: ThreadId) {
        self.ended.insert(thread.into());
    }

    pub fn join(&self, other: u64) -> Result<(), Fault> {
        if self.is_ordered && !self.ended.contains(&other) {
            Err(Fault::JoinBeforeEnd { other })
        } else {
            Ok(())
        }
    }

    pub fn has_ended(&self, thread: ThreadId) -> bool {
        self.ended.contains(&thread.into())
    }
}
