//! Looks up the steps of findings, of which the provers keep only the thread and the count.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::rejection;
use crate::locks::Claim;
use crate::walk::{Point, Points, entry, walk_while};
use crate::{Step, Trace};

/// A step of a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// Its index in the trace.
    pub index: u64,
    /// How many steps its thread made before it.
    pub count: u32,
    /// The step.
    pub step: Step,
    /// The locks that its thread held, the oldest first.
    pub held: Vec<Held>,
}

/// The acquire of a lock that is still held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// Its index in the trace.
    pub index: u64,
    /// How many steps its thread made before it.
    pub count: u32,
    /// The step, whose operand is the lock.
    pub step: Step,
}

pub(crate) type Sightings = FxHashMap<Point, Sighting>;

pub(crate) fn sight(trace: &dyn Trace, steps: impl Iterator<Item = Point>) -> Result<Sightings> {
    let mut wanted = Points::default();
    let total = steps.filter(|&step| wanted.insert(step)).count();
    let (mut sightings, mut holdings) = (Sightings::default(), Vec::<Vec<Held>>::new());
    if total > 0 {
        walk_while(trace, |event| {
            let (step, count, index) = (event.step, event.count, u64::from(event.time - 1));
            let held = entry(&mut holdings, step.thread);
            if wanted.contains(event.before()) {
                sightings.insert(event.before(), Sighting { index, count, step, held: held.clone() });
            }
            if step.action.acquires() {
                held.push(Held { index, count, step });
            } else if step.action.releases() {
                held.retain(|held| Claim::of(held.step) != Claim::of(step));
            }
            Ok(sightings.len() < total)
        })?;
    }
    ensure!(sightings.len() == total, rejection("a step is not in the trace"));
    Ok(sightings)
}
