//! Replaces a recursive function by a predicate on its calls, and one on each way of leaving it.

use super::abstraction::Locations;
use super::access::Part;
use super::control::Outcomes;
use super::state::{Location, State};
use super::{Executor, Flow};
use crate::ir::{ClassId, FunctionId};
use crate::proof::{Atom, Predicate, PredicateId, Role};
use crate::term::{Sort, Term};

/// A way of leaving a function.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Returns(Sort),
    Throws(ClassId),
}

/// What the runs of a function's body have shown so far.
#[derive(Clone, Default, PartialEq)]
struct Footprint {
    /// What differs from one call to another.
    varying: Locations,
    modified: Locations,
    endings: Vec<Ending>,
}

#[derive(Clone)]
pub struct Summary {
    function: FunctionId,
    /// Stands for the start of every call.
    entry: State,
    varying: Vec<Location>,
    /// The result, then what the function modifies.
    outputs: Vec<Location>,
    precondition: PredicateId,
    postconditions: Vec<(Ending, PredicateId)>,
    footprint: Footprint,
}

impl Executor<'_> {
    pub(super) fn call_summary(&mut self, function: FunctionId, state: State) -> Flow<Outcomes> {
        self.effects += 1;
        self.forks += 1;
        let summary = match self.abstraction.open.iter().position(|summary| summary.function == function) {
            Some(index) => {
                let differences = self.differences(&self.abstraction.open[index].entry.clone(), &state);
                self.abstraction.open[index].footprint.varying.extend(differences);
                self.abstraction.open[index].clone()
            }
            None => self.summarise(function, &state)?,
        };
        Ok(self.apply(&summary, state))
    }

    fn summarise(&mut self, function: FunctionId, caller: &State) -> Flow<Summary> {
        let mut footprint = Footprint::default();
        loop {
            let mark = self.abstraction.horn.mark();
            let summary = self.declare(function, caller, &footprint);
            let entry = summary.entry.clone();
            self.abstraction.open.push(summary);
            let outcomes = self.run_function(function, entry)?;
            let mut summary = self.abstraction.open.pop().expect("the summary is open");
            let inputs = self.observe(&summary.entry, &summary.varying);
            for (ending, state) in self.endings(outcomes) {
                let differences = self.differences(&summary.entry, &state);
                let in_heap =
                    differences.into_iter().filter(|location| !matches!(location, Location::Register(_)));
                summary.footprint.modified.extend(in_heap);
                match summary.postconditions.iter().find(|known| known.0 == ending) {
                    Some(&(_, predicate)) => {
                        let arguments = [inputs.clone(), self.observe(&state, &summary.outputs)].concat();
                        self.require(&state, Some(Atom { predicate, arguments }));
                    }
                    None if summary.footprint.endings.contains(&ending) => {}
                    None => summary.footprint.endings.push(ending),
                }
            }
            if summary.footprint == footprint {
                return Ok(summary);
            }
            footprint = summary.footprint;
            self.abstraction.horn.rewind(mark);
        }
    }

    fn endings(&mut self, outcomes: Outcomes) -> Vec<(Ending, State)> {
        let returned = |state: State| (Ending::Returns(self.terms.sort(state.registers[0])), state);
        let mut endings: Vec<_> = outcomes.returned.into_iter().map(returned).collect();
        for state in outcomes.thrown {
            let classes = self.classes(&state, state.registers[0]);
            endings.extend(
                self.split(state, classes.into_iter().map(|(guard, class)| (Ending::Throws(class), guard))),
            );
        }
        endings
    }

    fn declare(&mut self, function: FunctionId, caller: &State, footprint: &Footprint) -> Summary {
        let (horizon, varying) = (self.terms.horizon(), footprint.varying.list());
        let outputs = [vec![Location::Register(0)], footprint.modified.list()].concat();
        let mut entry = caller.clone();
        let inputs = self.forget(&mut entry, &varying);
        let precondition = self.abstraction.horn.declare(Predicate {
            formals: inputs.clone(),
            horizon,
            role: Role::Invariant,
        });
        entry.premises.push(Atom { predicate: precondition, arguments: inputs.clone() });
        let role = Role::Postcondition {
            inputs: inputs.len(),
            outer_premises: entry.premises.len(),
            outer_conditions: caller.path.conditions.len(),
        };
        let declare = |&ending| {
            let formals = [inputs.clone(), self.leave(&mut entry.clone(), ending, &outputs)].concat();
            (ending, self.abstraction.horn.declare(Predicate { formals, horizon, role }))
        };
        let postconditions = footprint.endings.iter().map(declare).collect();
        Summary {
            function,
            entry,
            varying,
            outputs,
            precondition,
            postconditions,
            footprint: footprint.clone(),
        }
    }

    /// Makes the outputs unknown, as after a call, and returns their variables.
    fn leave(&mut self, state: &mut State, ending: Ending, outputs: &[Location]) -> Vec<Term> {
        let sort = if let Ending::Returns(sort) = ending { sort } else { Sort::Ref };
        state.registers = vec![self.terms.constant(sort.zero())];
        let variables = self.forget(state, outputs);
        if let Ending::Throws(class) = ending {
            state.registers[0] = self.terms.variable(Sort::Ref);
            let (is_null, is_it) =
                (self.terms.eq(state.registers[0], Term::NULL), self.has_class(state.registers[0], class));
            let is_thrown = self.terms.ite(is_null, Term::FALSE, is_it);
            self.assume(state, is_thrown);
        }
        variables
    }

    fn apply(&mut self, summary: &Summary, mut caller: State) -> Outcomes {
        let inputs = self.observe(&caller, &summary.varying);
        self.require(&caller, Some(Atom { predicate: summary.precondition, arguments: inputs.clone() }));
        // The body never saw the objects that are newer than its entry, but may reach them as unknown ones.
        for part in self.abstraction.blind_writes.clone() {
            let newer = self.objects_with(&caller, part).into_iter();
            let newer = newer.filter(|&object| self.objects.content(&summary.entry, object).is_none());
            let locate = |object| match part {
                Part::Field(field) => Location::Field(object, field),
                Part::Elements(_) | Part::Length => Location::Elements(object),
            };
            let locations: Vec<_> = newer.map(locate).collect();
            self.forget(&mut caller, &locations);
        }
        let mut outcomes = Outcomes::default();
        for &(ending, predicate) in &summary.postconditions {
            let mut state = caller.clone();
            let arguments = [inputs.clone(), self.leave(&mut state, ending, &summary.outputs)].concat();
            state.premises.push(Atom { predicate, arguments });
            match ending {
                Ending::Returns(_) => outcomes.returned.push(state),
                Ending::Throws(_) => outcomes.thrown.push(state),
            }
        }
        outcomes
    }
}
