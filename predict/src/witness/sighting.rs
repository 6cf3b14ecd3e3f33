//! Looks up the steps of findings, of which the provers keep only the thread and the count.

use rustc_hash::FxHashMap;

use crate::Step;
use crate::locks::Claim;
use crate::walk::{Event, Point, Points, entry};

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

/// Watches a trace for some steps.
#[derive(Default)]
pub(super) struct Lookout {
    wanted: Points,
    total: usize,
    holdings: Vec<Vec<Held>>,
    pub sightings: Sightings,
}

impl Lookout {
    pub fn new(steps: impl Iterator<Item = Point>) -> Lookout {
        let mut wanted = Points::default();
        let total = steps.filter(|&step| wanted.insert(step)).count();
        Lookout { wanted, total, ..Lookout::default() }
    }

    pub fn is_done(&self) -> bool {
        self.sightings.len() == self.total
    }

    #[inline]
    pub fn watch(&mut self, event @ Event { step, count, time }: Event) {
        let (held, index) = (entry(&mut self.holdings, step.thread), u64::from(time - 1));
        if self.wanted.contains(event.before()) {
            self.sightings.insert(event.before(), Sighting { index, count, step, held: held.clone() });
        }
        if step.action.acquires() {
            held.push(Held { index, count, step });
        } else if step.action.releases() {
            held.retain(|held| Claim::of(held.step) != Claim::of(step));
        }
    }
}
