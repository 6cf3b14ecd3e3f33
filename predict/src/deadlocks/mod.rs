//! Predicts deadlocks (Tunç, Mathur, Pavlogiannis and Viswanathan, 2023).

mod cycles;
mod requests;
mod sync_preserving;

use std::path::PathBuf;

use anyhow::{Context, Result};

use self::requests::Requests;
use crate::locks::Claim;
use crate::walk::Point;
use crate::witness::{self, Promise, Sightings};
use crate::{Held, Limits, Sighting, Trace, Witness};

/// One thread of a [`Deadlock`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiter {
    /// The step at which it waits, for a lock that the next thread holds.
    pub blocked: Sighting,
    /// Its acquire of the lock that the previous thread waits for.
    pub holds: Held,
}

/// Threads in a ring, each of which waits for the next.
#[derive(Clone, Debug)]
pub struct Deadlock {
    /// The thread with the lowest number comes first.
    pub waiters: Vec<Waiter>,
    /// `None` in an undecided [`Cycle`].
    pub witness: Option<Witness>,
    /// A history in which it happens, once someone has made one.
    pub confirmation: Option<PathBuf>,
}

/// A cycle of threads and locks with no sync-preserving deadlock, which no lock, fork or join rules out.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// A few choices of its steps, the earliest first.
    pub instances: Vec<Deadlock>,
}

/// The deadlocks of a trace.
#[derive(Clone, Debug, Default)]
pub struct Deadlocks {
    /// One for each cycle of threads and locks that has a witness, the shortest first.
    pub deadlocks: Vec<Deadlock>,
    /// The other cycles.
    pub undecided: Vec<Cycle>,
    /// Set if there were too many cycles. All those of fewer threads than this were examined.
    pub gave_up_at: Option<usize>,
}

/// Finds the sync-preserving deadlocks of `trace`, and checks their witnesses.
pub fn deadlocks(trace: &dyn Trace, limits: Limits) -> Result<Deadlocks> {
    let requests = Requests::of(trace)?;
    let (rings, gave_up_at) = cycles::search(&requests, limits.cycles);
    let outcomes = sync_preserving::decide(trace, &requests, &rings)?;
    let promises = outcomes.iter().filter_map(|outcome| {
        Some(Promise { witness: outcome.witness.as_ref()?, steps: &outcome.instances[0] })
    });
    let sightings =
        witness::check(trace, promises, outcomes.iter().flat_map(|outcome| outcome.instances.concat()))?;
    let mut found = Deadlocks { gave_up_at, ..Deadlocks::default() };
    for outcome in outcomes {
        let instances = outcome.instances.iter().map(|steps| deadlock(steps, &sightings));
        let mut instances = instances.collect::<Result<Vec<_>>>()?;
        match outcome.witness {
            None => found.undecided.push(Cycle { instances }),
            witness => found.deadlocks.push(Deadlock { witness, ..instances.remove(0) }),
        }
    }
    Ok(found)
}

fn deadlock(steps: &[Point], sightings: &Sightings) -> Result<Deadlock> {
    let previous = steps.iter().cycle().skip(steps.len() - 1);
    let waiters = steps.iter().zip(previous).map(|(step, previous)| {
        let (blocked, wanted) = (sightings[step].clone(), Claim::of(sightings[previous].step));
        let holds = blocked.held.iter().copied().find(|held| Claim::of(held.step).excludes(wanted));
        let holds = holds.filter(|_| blocked.step.action.can_block());
        Ok(Waiter { holds: holds.with_context(|| witness::rejection("a thread is not blocked"))?, blocked })
    });
    Ok(Deadlock { waiters: waiters.collect::<Result<_>>()?, witness: None, confirmation: None })
}
