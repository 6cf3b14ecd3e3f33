//! Joins states that have reached the same block, so that branches in sequence do not multiply.

use std::collections::BTreeSet;
use std::rc::Rc;

use fixedbitset::FixedBitSet;

use super::Executor;
use super::state::{Location, State, Taken};
use crate::Merging;
use crate::term::{Op, Sort, Term};

/// Past this many states at one block, they are merged even if that makes constants symbolic.
const CROWD: usize = 40;
/// Past this many, they need not hold the same objects either.
const THRONG: usize = 1000;
/// How many earlier states each one is compared with.
const WINDOW: usize = 24;

/// How much two states may differ and still be merged.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tolerance {
    /// Only in values that are symbolic already.
    Symbols,
    /// Also in constants, and in how long their loops ran.
    Constants,
    References,
}

impl Executor<'_> {
    /// Where two states hold different terms. Objects that exist in only one of them do not count.
    pub(super) fn differences(&mut self, a: &State, b: &State) -> Vec<Location> {
        // A register that holds two sorts is the unused half of a long or a double.
        let differ = |x: Term, y: Term| x != y && self.terms.sort(x) == self.terms.sort(y);
        let registers = a.registers.iter().zip(&b.registers).enumerate();
        let mut found: Vec<_> = registers
            .filter(|(_, (x, y))| differ(**x, **y))
            .map(|(index, _)| Location::Register(index))
            .collect();
        if Rc::ptr_eq(&a.heap, &b.heap) {
            return found;
        }
        let mut suspects = BTreeSet::new();
        for &object in a.heap.keys().chain(b.heap.keys().filter(|object| !a.heap.contains_key(object))) {
            let (Some(x), Some(y)) = (self.objects.content(a, object), self.objects.content(b, object))
            else {
                continue;
            };
            if x.rest != y.rest {
                suspects.insert(Location::Elements(object));
            } else if !Rc::ptr_eq(x, y) {
                let fields = x
                    .fields
                    .keys()
                    .chain(y.fields.keys())
                    .filter(|key| x.fields.get(key) != y.fields.get(key));
                let cells =
                    x.cells.keys().chain(y.cells.keys()).filter(|key| x.cells.get(key) != y.cells.get(key));
                suspects.extend(fields.map(|&field| Location::Field(object, field)));
                suspects.extend(cells.map(|&index| Location::Cell(object, index)));
            }
        }
        found.extend(
            suspects.into_iter().filter(|&location| self.read(a, location) != self.read(b, location)),
        );
        found
    }

    pub(super) fn forget_dead(state: &mut State, live: &FixedBitSet) {
        live.zeroes().for_each(|register| state.registers[register] = Term::FALSE);
    }

    /// Merges the two sides of a branch at once, unless they hold different constants or objects. Such states
    /// know more apart than together, and are merged only in a crowd.
    pub(super) fn merge(&mut self, mut states: Vec<State>, live: &FixedBitSet) -> Vec<State> {
        if states.len() < 2 || self.options.merging == Merging::Never {
            return states;
        }
        states.iter_mut().for_each(|state| Self::forget_dead(state, live));
        for (tolerance, most) in
            [(Tolerance::Symbols, 1), (Tolerance::Constants, CROWD), (Tolerance::References, THRONG)]
        {
            if states.len() > most || self.options.merging == Merging::Always {
                states = self.merge_pairs(states, tolerance);
            }
        }
        states
    }

    fn merge_pairs(&mut self, states: Vec<State>, tolerance: Tolerance) -> Vec<State> {
        let mut merged: Vec<State> = Vec::new();
        'next: for state in states {
            for earlier in merged.iter_mut().rev().take(WINDOW) {
                let keeps_depth = self.options.depth.is_none() || earlier.depth == state.depth;
                if earlier.premises != state.premises
                    || !keeps_depth
                    || tolerance < Tolerance::Constants && earlier.laps != state.laps
                {
                    continue;
                }
                let differences = self.differences(earlier, &state);
                if differences
                    .iter()
                    .all(|&location| self.tolerance_for(earlier, &state, location) <= tolerance)
                {
                    self.absorb(earlier, state, &differences);
                    continue 'next;
                }
            }
            merged.push(state);
        }
        merged
    }

    fn tolerance_for(&mut self, a: &State, b: &State, location: Location) -> Tolerance {
        let values = [self.read(a, location), self.read(b, location)];
        match values.map(|value| self.terms.value(value).is_some()) {
            _ if self.terms.sort(values[0]) == Sort::Ref => Tolerance::References,
            // A proof has a clause for each state, and gains nothing from constants.
            [true, true] if !self.is_proving() => Tolerance::Constants,
            _ => Tolerance::Symbols,
        }
    }

    /// The paths of two states exclude each other, so one condition tells their values apart.
    fn absorb(&mut self, a: &mut State, b: State, differences: &[Location]) {
        let shared = common_prefix(&a.path.conditions, &b.path.conditions);
        let only_a = self.terms.all(&a.path.conditions[shared..]);
        let only_b = self.terms.all(&b.path.conditions[shared..]);
        for &location in differences {
            let op = if matches!(location, Location::Elements(_)) { Op::Choose } else { Op::Ite };
            let arms = [only_a, self.read(a, location), self.read(&b, location)];
            let value = self.terms.apply(op, &arms);
            self.write(a, location, value);
        }
        for (&object, content) in b.heap.iter() {
            if self.objects.content(a, object).is_none() {
                Rc::make_mut(&mut a.heap).insert(object, content.clone());
            }
        }
        if a.inputs != b.inputs {
            let shared = common_prefix(&a.inputs, &b.inputs);
            let mut inputs = a.inputs[..shared].to_vec();
            for (side, taken) in [(only_a, &a.inputs), (self.terms.not(only_a), &b.inputs)] {
                let guarded =
                    |input: &Taken| Taken { guard: self.terms.and(side, input.guard), ..input.clone() };
                inputs.extend(taken[shared..].iter().map(guarded));
            }
            a.inputs = Rc::new(inputs);
        }
        let either = self.terms.or(only_a, only_b);
        a.path.conditions.truncate(shared);
        a.path.conditions.extend((either != Term::TRUE).then_some(either));
        a.path.ranges = a.path.ranges.join(&b.path.ranges);
        a.path.model = a.path.model.take().or(b.path.model);
        a.glimpses.retain(|glimpse| b.glimpses.contains(glimpse));
        (a.draws, a.depth) = (a.draws.max(b.draws), a.depth.max(b.depth));
        (a.forks, a.laps) = (a.forks.max(b.forks), a.laps.max(b.laps));
        self.oracle.statistics.merges += 1;
    }
}

fn common_prefix<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    a.iter().zip(b).take_while(|(x, y)| x == y).count()
}
