//! Follows which thread holds which monitor.
//!
//! Untraced code enters monitors without an event, so a thread may wait on or notify one that it is not known
//! to hold. After a fault, the state is what the event claims, so that one mistake is reported once.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wiretap_history::{ObjectId, ThreadId, Threads};

use super::Fault;

/// The monitors of all threads.
pub struct Monitors {
    threads: Threads,
    holders: FxHashMap<ThreadId, Holder>,
    /// Stays empty if threads ran in parallel, since their events are then in no common order.
    owners: FxHashMap<ObjectId, Owner>,
}

#[derive(Default)]
struct Holder {
    /// An entry for each `Acquire` not yet released, innermost last.
    entered: Vec<ObjectId>,
    waiting: Option<Waiting>,
    /// If threads ran in parallel, each monitor's latest order value.
    orders: FxHashMap<ObjectId, u64>,
}

#[derive(Clone, Copy)]
struct Waiting {
    monitor: ObjectId,
    levels: u64,
}

struct Owner {
    thread: ThreadId,
    levels: u64,
}

impl Monitors {
    pub fn new(threads: Threads) -> Monitors {
        Monitors { threads, holders: FxHashMap::default(), owners: FxHashMap::default() }
    }

    pub fn acquire(&mut self, thread: ThreadId, monitor: ObjectId, order: u64) -> Result<(), Fault> {
        self.holder(thread).entered.push(monitor);
        self.take(thread, monitor, 1, order)
    }

    pub fn release(&mut self, thread: ThreadId, monitor: ObjectId) -> Result<(), Fault> {
        let Holder { entered, waiting, .. } = self.holder(thread);
        let given_up = waiting.is_some_and(|waiting| waiting.monitor == monitor);
        let Some(depth) = entered.iter().rposition(|&held| held == monitor).filter(|_| !given_up) else {
            return Err(Fault::NotHeld);
        };
        entered.remove(depth);
        let inner = entered[depth..].last().copied();
        self.give_up(thread, monitor, 1);
        inner.map_or(Ok(()), |innermost| Err(Fault::NotInnermost { innermost }))
    }

    pub fn wait(&mut self, thread: ThreadId, monitor: ObjectId) -> Result<(), Fault> {
        let levels = self.give_up(thread, monitor, u64::MAX);
        self.holder(thread).waiting = Some(Waiting { monitor, levels });
        self.require_available(thread, monitor)
    }

    pub fn wake(&mut self, thread: ThreadId, monitor: ObjectId, order: u64) -> Result<(), Fault> {
        match self.holder(thread).waiting.take_if(|waiting| waiting.monitor == monitor) {
            Some(Waiting { levels, .. }) => self.take(thread, monitor, levels, order),
            None => Err(Fault::NotWaiting),
        }
    }

    pub fn end(&mut self, thread: ThreadId) -> Result<(), Fault> {
        let entered = self.holders.remove(&thread).unwrap_or_default().entered;
        for &monitor in &entered {
            self.give_up(thread, monitor, u64::MAX);
        }
        entered.last().map_or(Ok(()), |&monitor| Err(Fault::EndsHolding { monitor }))
    }

    /// Fails if another thread is known to own `monitor`.
    pub fn require_available(&self, thread: ThreadId, monitor: ObjectId) -> Result<(), Fault> {
        match self.owners.get(&monitor) {
            Some(owner) if owner.thread != thread => Err(Fault::OwnedByAnother { owner: owner.thread }),
            _ => Ok(()),
        }
    }

    fn holder(&mut self, thread: ThreadId) -> &mut Holder {
        self.holders.entry(thread).or_default()
    }

    fn take(&mut self, thread: ThreadId, monitor: ObjectId, levels: u64, order: u64) -> Result<(), Fault> {
        if self.threads == Threads::Parallel {
            return match self.holder(thread).orders.insert(monitor, order) {
                Some(previous) if previous >= order => Err(Fault::OrderDoesNotRise { previous, order }),
                _ => Ok(()),
            };
        }
        let outcome = self.require_available(thread, monitor);
        if levels > 0 {
            let owner = self.owners.entry(monitor).or_insert(Owner { thread, levels: 0 });
            let held = if owner.thread == thread { owner.levels } else { 0 };
            *owner = Owner { thread, levels: held + levels };
        }
        outcome
    }

    /// Gives up at most this many levels of `monitor`, and returns how many that was.
    fn give_up(&mut self, thread: ThreadId, monitor: ObjectId, levels: u64) -> u64 {
        match self.owners.entry(monitor) {
            Entry::Occupied(owner) if owner.get().thread != thread => 0,
            Entry::Occupied(owner) if owner.get().levels <= levels => owner.remove().levels,
            Entry::Occupied(owner) => {
                owner.into_mut().levels -= levels;
                levels
            }
            Entry::Vacant(_) => 0,
        }
    }
}
