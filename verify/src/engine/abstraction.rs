//! Replaces a loop by one iteration from a state in which everything that the loop changes is unknown.
//!
//! What it changes is found by trying: the iteration runs again until nothing new differs at its end.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::access::Part;
use super::control::{Frame, Waiting, admit};
use super::state::{Location, State};
use super::summaries::Summary;
use super::{Executor, Flow, Stop};
use crate::ir::{BlockId, FunctionId};
use crate::proof::{Atom, Clause, Horn, Predicate, Role};
use crate::term::{Sort, Term, Terms};

/// A loop that takes no branch on the input is simply run, for up to this many iterations.
const MOST_CONCRETE_LAPS: u32 = 2000;

pub struct Abstraction {
    pub horn: Horn,
    /// How many iterations of each loop run before the rest is abstracted.
    peeled: u32,
    pub recursive: BTreeSet<FunctionId>,
    /// The summaries whose functions are running.
    pub open: Vec<Summary>,
    /// The parts that are written through unknown references.
    pub blind_writes: IndexSet<Part>,
    /// The lengths and classes of unknown objects, by reference.
    pub lengths: Term,
    pub classes: Term,
}

impl Abstraction {
    pub fn new(terms: &mut Terms) -> Self {
        let [lengths, classes] = [(); 2].map(|()| terms.array(terms.index_sort));
        let (horn, recursive, open, blind_writes) = Default::default();
        Self { horn, peeled: 0, recursive, open, blind_writes, lengths, classes }
    }
}

/// A set of locations that only grows.
#[derive(Clone, Default, PartialEq)]
pub struct Locations(BTreeSet<Location>);

impl Locations {
    pub fn extend(&mut self, locations: impl IntoIterator<Item = Location>) {
        self.0.extend(locations);
    }

    /// The locations, without the cells of arrays that are there as a whole.
    pub fn list(&self) -> Vec<Location> {
        let is_covered = |location: &Location| matches!(*location, Location::Cell(object, _) if self.0.contains(&Location::Elements(object)));
        self.0.iter().copied().filter(|location| !is_covered(location)).collect()
    }
}

impl Executor<'_> {
    /// Clauses that have a solution only if the program is correct.
    pub fn abstract_program(&mut self, peeled: u32) -> Flow<Horn> {
        self.abstraction.peeled = peeled;
        // An unknown reference can be any of these classes and constants, even one that a later run found.
        let facts = |this: &Self| {
            (this.objects.classes.len(), this.objects.constants.len(), this.abstraction.blind_writes.len())
        };
        loop {
            let before = facts(self);
            (self.abstraction.horn, self.abstraction.open) = Default::default();
            match self.run(State::default()) {
                Ok(()) if before == facts(self) => return Ok(std::mem::take(&mut self.abstraction.horn)),
                Ok(()) | Err(Stop::Restart) => {}
                Err(stop) => return Err(stop),
            }
        }
    }

    /// Requires `head` to hold in `state`, or without one, the state to be unreachable.
    pub(super) fn require(&mut self, state: &State, head: Option<Atom>) {
        let clause =
            Clause { premises: state.premises.clone(), conditions: state.path.conditions.clone(), head };
        self.abstraction.horn.clauses.push(clause);
    }

    pub(super) fn abstract_loop(
        &mut self,
        frame: Frame,
        head: BlockId,
        state: State,
        waiting: &mut Waiting,
    ) -> Flow<()> {
        let start = self.abstraction.horn.mark();
        let (mut states, mut left, mut peeled) = (vec![state.clone()], Waiting::new(), 0);
        for lap in 0.. {
            let (mark, forks) = (self.abstraction.horn.mark(), self.forks);
            let (again, leaving) = self.run_lap(frame, head, states.clone())?;
            peeled += u32::from(forks != self.forks);
            if lap == MOST_CONCRETE_LAPS {
                self.abstraction.horn.rewind(start);
                (states, left) = (vec![state], Waiting::new());
                break;
            } else if peeled > self.abstraction.peeled && !again.is_empty() {
                self.abstraction.horn.rewind(mark);
                break;
            }
            admit(&mut left, leaving);
            states = again;
            if states.is_empty() {
                break;
            }
        }
        admit(waiting, left);
        states
            .into_iter()
            .try_for_each(|state| self.induct(frame, head, state).map(|left| admit(waiting, left)))
    }

    fn induct(&mut self, frame: Frame, head: BlockId, mut entry: State) -> Flow<Waiting> {
        let live = &frame.function.blocks[head].live;
        Self::forget_dead(&mut entry, live);
        let mut changing = Locations::default();
        loop {
            let (mark, horizon, locations) =
                (self.abstraction.horn.mark(), self.terms.horizon(), changing.list());
            let mut general = entry.clone();
            let formals = self.forget(&mut general, &locations);
            let invariant = self.abstraction.horn.declare(Predicate {
                formals: formals.clone(),
                horizon,
                role: Role::Invariant,
            });
            general.premises.push(Atom { predicate: invariant, arguments: formals });
            let (mut again, left) = self.run_lap(frame, head, vec![general.clone()])?;
            for state in &mut again {
                Self::forget_dead(state, live);
                changing.extend(self.differences(&general, state));
            }
            if changing.list() == locations {
                for state in [&entry].into_iter().chain(&again) {
                    let arguments = self.observe(state, &locations);
                    self.require(state, Some(Atom { predicate: invariant, arguments }));
                }
                return Ok(left);
            }
            self.abstraction.horn.rewind(mark);
        }
    }

    /// Makes `locations` unknown, and returns the variables that stand for what [`observe`](Self::observe) sees.
    pub(super) fn forget(&mut self, state: &mut State, locations: &[Location]) -> Vec<Term> {
        state.glimpses.clear();
        let mut formals = Vec::new();
        for &location in locations {
            let old = self.read(state, location);
            let value = match (location, self.terms.sort(old)) {
                (Location::Elements(_), sort) => *formals.push_mut(self.terms.array(sort)),
                (_, Sort::Ref) => {
                    let is_null = *formals.push_mut(self.terms.variable(Sort::Bool));
                    let object = self.terms.variable(Sort::Ref);
                    let is_absent = self.terms.eq(object, Term::NULL);
                    let exists = self.terms.not(is_absent);
                    self.assume(state, exists);
                    self.terms.ite(is_null, Term::NULL, object)
                }
                (_, sort) => *formals.push_mut(self.terms.variable(sort)),
            };
            self.write(state, location, value);
        }
        formals
    }

    /// What a predicate is told about `locations`. Of a reference, that is only whether it is null.
    pub(super) fn observe(&mut self, state: &State, locations: &[Location]) -> Vec<Term> {
        let observe = |&location| {
            let value = self.read(state, location);
            let is_reference = self.terms.sort(value) == Sort::Ref && !self.terms.is_array(value);
            if is_reference { self.terms.eq(value, Term::NULL) } else { value }
        };
        locations.iter().map(observe).collect()
    }
}
