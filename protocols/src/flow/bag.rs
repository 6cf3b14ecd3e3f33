//! The states that have reached one point.
//!
//! They are kept apart while there are few. After that, those whose tracked objects agree are joined, and if
//! even such groups become many, the rest are all joined into one.

use super::canonical::hash;
use super::sharing::Losses;
use super::state::State;

/// What a state costs if a test with an unknown result led to it. Any other costs 1, so that a loop with a
/// constant bound is followed much further than one without.
const COST_OF_A_GUESS: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// The cost of the states that are kept apart.
    pub apart: u32,
    pub groups: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// With the state's hash.
    Apart(u64),
    /// With the fingerprint of its members.
    Group(u64),
    Rest,
}

#[derive(Default)]
pub struct Bag {
    labels: Vec<Label>,
    pub states: Vec<State>,
    spent: u32,
    groups: usize,
}

/// How a state comes to a [`Bag`].
#[derive(Clone, Copy)]
pub struct Arrival {
    pub capacity: Capacity,
    pub is_guess: bool,
    /// Whether it can come round again, so that the heap must not grow without end.
    pub is_cyclic: bool,
}

impl Bag {
    /// Adds a tidy state. Returns the index of the state that now covers it, unless that has not changed.
    pub fn admit(&mut self, state: State, arrival: Arrival, losses: &mut Losses) -> Option<usize> {
        let apart = Label::Apart(hash(&state));
        if self.labels.iter().zip(&self.states).any(|(label, known)| *label == apart && *known == state) {
            return None;
        }
        let label = if self.spent < arrival.capacity.apart {
            self.spent += if arrival.is_guess { COST_OF_A_GUESS } else { 1 };
            return Some(self.insert(apart, state));
        } else {
            let group = Label::Group(state.fingerprint());
            if self.groups < arrival.capacity.groups || self.labels.contains(&group) {
                group
            } else {
                Label::Rest
            }
        };
        let Some(index) = self.labels.iter().position(|&known| known == label) else {
            self.groups += 1;
            return Some(self.insert(label, state));
        };
        let earlier = &self.states[index];
        if *earlier == state {
            return None;
        }
        let mut joined = earlier.join(&state, arrival.is_cyclic, losses);
        if arrival.is_cyclic {
            joined.stop_growth(earlier, losses);
        }
        let joined = joined.tidied();
        (joined != *earlier).then(|| {
            self.states[index] = joined;
            index
        })
    }

    fn insert(&mut self, label: Label, state: State) -> usize {
        self.labels.push(label);
        self.states.push(state);
        self.states.len() - 1
    }
}
