//! Counts racy accesses, and keeps the first race of each pair of locations.

use rustc_hash::FxHashSet;

use crate::walk::{Event, Point, Points};
use crate::{Location, Witness};

/// A race as a prover finds it.
pub(super) struct Pair {
    pub steps: [Point; 2],
    pub witness: Option<Witness>,
}

#[derive(Default)]
pub(super) struct Tally {
    limit: usize,
    pub pairs: Vec<Pair>,
    listed: FxHashSet<(Location, Location)>,
    listed_variables: FxHashSet<u32>,
    racy: Points,
    pub racy_events: u64,
    pub racy_locations: FxHashSet<Location>,
    pub is_abridged: bool,
}

impl Tally {
    pub fn new(limit: usize) -> Tally {
        Tally { limit, ..Tally::default() }
    }

    /// Whether a race of `later` with an access at `location` would add anything.
    #[inline]
    pub fn wants(&self, location: Location, later: Event) -> bool {
        !self.racy.contains(later.before())
            || (!self.is_abridged || self.has_room(later)) && !self.listed.contains(&key(location, later))
    }

    pub fn add(
        &mut self,
        earlier: Point,
        location: Location,
        later: Event,
        witness: impl FnOnce() -> Option<Witness>,
    ) {
        if self.racy.insert(later.before()) {
            self.racy_events += 1;
            self.racy_locations.insert(later.step.location);
        }
        if self.listed.contains(&key(location, later)) {
            return;
        }
        if self.has_room(later) {
            self.listed.insert(key(location, later));
            self.listed_variables.insert(later.step.operand);
            self.pairs.push(Pair { steps: [earlier, later.before()], witness: witness() });
        } else {
            self.is_abridged = true;
        }
    }

    /// One variable with countless races must not hide the others.
    fn has_room(&self, access: Event) -> bool {
        self.pairs.len() < self.limit
            || self.pairs.len() / 2 < self.limit && !self.listed_variables.contains(&access.step.operand)
    }
}

fn key(location: Location, later: Event) -> (Location, Location) {
    (location.min(later.step.location), location.max(later.step.location))
}
