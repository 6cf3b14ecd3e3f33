//! Reads and writes through references, which may be choices among objects or, in a proof, unknown.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::Executor;
use super::objects::Origin;
use super::state::{Location, ObjectId, STATICS, State};
use crate::ir::{ClassId, FieldId};
use crate::term::{Op, Sort, Term};

/// The part of an object that is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Field(FieldId),
    Elements(Sort),
    Length,
}

#[derive(Clone, Copy)]
pub enum Target {
    Known(ObjectId),
    /// An object that a proof has lost sight of, behind this reference.
    Unknown(Term),
}

/// Alternatives, each with the condition under which it applies.
pub type Guarded<T> = SmallVec<[(Term, T); 1]>;

impl Executor<'_> {
    /// The constants and variables that `reference` chooses among, null aside.
    pub(super) fn leaves(&mut self, state: &State, reference: Term) -> Guarded<Term> {
        if self.terms.value(reference).is_some() && reference != Term::NULL {
            return smallvec![(Term::TRUE, reference)];
        }
        // A term is greater than its operands, so each is taken once, after all that lead to it.
        let (mut open, mut leaves) = (BTreeMap::from([(reference, Term::TRUE)]), Guarded::new());
        while let Some((term, guard)) = open.pop_last() {
            let Some([condition, then, otherwise]) = self.terms.operands_of(Op::Ite, term) else {
                leaves.extend((term != Term::NULL).then_some((guard, term)));
                continue;
            };
            let condition = self.oracle.pinned(&mut self.terms, &state.path, condition);
            for (side, arm) in [(condition, then), (self.terms.not(condition), otherwise)] {
                let way = self.terms.and(guard, side);
                if way != Term::FALSE {
                    let ways = open.entry(arm).or_insert(Term::FALSE);
                    *ways = self.terms.or(*ways, way);
                }
            }
        }
        if let [(guard, _)] = &mut leaves[..] {
            *guard = Term::TRUE;
        }
        leaves
    }

    /// The objects with this `part` that `reference`, which is not null, can be. If the conditions of an
    /// unknown target and a later known one both hold, the known one is meant.
    pub(super) fn targets(&mut self, state: &State, reference: Term, part: Part) -> Guarded<Target> {
        let mut targets = Guarded::new();
        for (guard, leaf) in self.leaves(state, reference) {
            if let Some(object) = self.terms.as_number(leaf) {
                // A merge can leave objects of any class behind conditions that a cast has since ruled out.
                targets.extend(self.has_part(object, part).then_some((guard, Target::Known(object))));
                continue;
            }
            targets.push((guard, Target::Unknown(leaf)));
            for object in self.objects_with(state, part) {
                let candidate = self.reference(object);
                let is_it = self.terms.eq(leaf, candidate);
                targets.push((self.terms.and(guard, is_it), Target::Known(object)));
            }
        }
        targets
    }

    pub(super) fn objects_with(&mut self, state: &State, part: Part) -> Vec<ObjectId> {
        let mut objects: Vec<_> = state.heap.keys().chain(self.objects.constants.values()).copied().collect();
        objects.sort_unstable();
        objects.dedup();
        // An unmodelled object is covered by the unknown target, whose parts may hold anything.
        objects.retain(|&object| {
            object != STATICS && self.objects.content(state, object).is_some() && self.has_part(object, part)
        });
        objects
    }

    fn has_part(&mut self, object: ObjectId, part: Part) -> bool {
        let header = self.objects.header(object);
        match part {
            Part::Field(field) => self
                .program
                .field(field)
                .owner
                .is_some_and(|owner| self.program.is_subclass(header.class, owner)),
            Part::Elements(sort) => self
                .element_sort(header.class)
                .is_some_and(|found| found == sort || (found, sort) == (Sort::Bits(1), Sort::Bits(8))),
            Part::Length => header.length.is_some(),
        }
    }

    /// The targets, after giving up the paths on which one is unmodelled.
    pub(super) fn modelled_targets(
        &mut self,
        state: &mut State,
        object: Term,
        part: Part,
    ) -> Option<Guarded<Target>> {
        let targets = self.targets(state, object, part);
        for &(guard, target) in &targets {
            if let Target::Known(object) = target
                && let Origin::Unmodelled(reason) = &self.objects.header(object).origin
            {
                let reason = reason.clone();
                self.avoid(state, guard, |executor, state| executor.doubt(state, &reason))?;
            }
        }
        Some(targets)
    }

    /// Joins what `read` finds in each target with `op`. Without a target the path is infeasible.
    pub(super) fn gather(
        &mut self,
        targets: Guarded<Target>,
        op: Op,
        mut read: impl FnMut(&mut Self, Target) -> Term,
    ) -> Option<Term> {
        targets.into_iter().fold(None, |others, (guard, target)| {
            let value = read(self, target);
            Some(others.map_or(value, |others| self.terms.apply(op, &[guard, value, others])))
        })
    }

    pub(super) fn get(&mut self, state: &mut State, object: Term, field: FieldId) -> Option<Term> {
        let targets = self.modelled_targets(state, object, Part::Field(field))?;
        self.gather(targets, Op::Ite, |executor, target| match target {
            Target::Known(object) => executor.read(state, Location::Field(object, field)),
            Target::Unknown(reference) => {
                let seen = state.glimpses.iter().find(|glimpse| (glimpse.0, glimpse.1) == (field, reference));
                seen.map(|glimpse| glimpse.2).unwrap_or_else(|| {
                    let value = executor.terms.variable(executor.program.field(field).holds.sort());
                    state.glimpses.push((field, reference, value));
                    value
                })
            }
        })
    }

    pub(super) fn put(&mut self, state: &mut State, object: Term, field: FieldId, value: Term) -> Option<()> {
        for (guard, target) in self.modelled_targets(state, object, Part::Field(field))? {
            match target {
                Target::Known(object) => self.write_if(state, guard, Location::Field(object, field), value),
                Target::Unknown(reference) => {
                    self.abstraction.blind_writes.insert(Part::Field(field));
                    state.glimpses.retain(|glimpse| glimpse.0 != field);
                    state.glimpses.extend((guard == Term::TRUE).then_some((field, reference, value)));
                }
            }
        }
        Some(())
    }

    /// The classes that `reference`, which is not null, can have.
    pub(super) fn classes(&mut self, state: &State, reference: Term) -> Guarded<ClassId> {
        let mut classes = Guarded::new();
        for (guard, leaf) in self.leaves(state, reference) {
            if let Some(object) = self.terms.as_number(leaf) {
                classes.push((guard, self.objects.header(object).class));
                continue;
            }
            for class in self.objects.classes.clone() {
                let is_it = self.has_class(leaf, class);
                classes.push((self.terms.and(guard, is_it), class));
            }
        }
        classes
    }

    /// The condition that the unknown object behind `reference` has this class.
    pub(super) fn has_class(&mut self, reference: Term, class: ClassId) -> Term {
        let (actual, wanted) =
            (self.terms.select(self.abstraction.classes, reference), self.terms.index(class.0 as i64));
        self.terms.eq(actual, wanted)
    }
}
