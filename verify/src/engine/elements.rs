//! Lengths, reads, writes and copies of arrays, through references that may have several targets.

use super::Executor;
use super::access::{Guarded, Part, Target};
use super::objects::Origin;
use super::state::{Location, ObjectId, State};
use crate::term::{Op, Sort, Term};

impl Executor<'_> {
    /// Zero for null. Every use of an element looks at the length first.
    pub(super) fn length(&mut self, state: &mut State, array: Term) -> Option<Term> {
        let (targets, zero) = (self.modelled_targets(state, array, Part::Length)?, self.terms.index(0));
        let mut free = Vec::new();
        let length = self.gather(targets, Op::Ite, |executor, target| {
            let (length, is_free) = match target {
                Target::Known(object) => {
                    let header = executor.objects.header(object);
                    (header.length.unwrap_or(zero), matches!(header.origin, Origin::Input(_)))
                }
                Target::Unknown(reference) => {
                    (executor.terms.select(executor.abstraction.lengths, reference), true)
                }
            };
            free.extend(is_free.then_some(length));
            length
        });
        for length in free {
            let is_natural = self.terms.le(zero, length);
            self.assume(state, is_natural)?;
        }
        Some(length.unwrap_or(zero))
    }

    /// The targets of a use of an element. An input array of objects has only so many in each round.
    fn array_targets(
        &mut self,
        state: &mut State,
        array: Term,
        index: Term,
        sort: Sort,
    ) -> Option<Guarded<Target>> {
        let targets = self.targets(state, array, Part::Elements(sort));
        for &(guard, target) in &targets {
            if let (Target::Known(object), Sort::Ref, false) = (target, sort, self.is_proving())
                && let Origin::Input(content) = &self.objects.header(object).origin
            {
                let capacity = self.terms.index(content.cells.len() as i64);
                let is_beyond = self.terms.le(capacity, index);
                let escapes = self.terms.and(guard, is_beyond);
                self.avoid(state, escapes, |executor, state| executor.cut(state, "an input array"))?;
            }
        }
        Some(targets)
    }

    fn elements(&mut self, state: &State, target: Target, sort: Sort) -> Term {
        match target {
            Target::Known(object) => self.read(state, Location::Elements(object)),
            Target::Unknown(_) => self.terms.array(sort),
        }
    }

    pub(super) fn load(&mut self, state: &mut State, array: Term, index: Term, sort: Sort) -> Option<Term> {
        let targets = self.array_targets(state, array, index, sort)?;
        self.gather(targets, Op::Ite, |executor, target| {
            let element = match (target, executor.terms.as_number(index)) {
                (Target::Known(object), Some(index)) => executor.read(state, Location::Cell(object, index)),
                _ => {
                    let elements = executor.elements(state, target, sort);
                    executor.terms.select(elements, index)
                }
            };
            executor.convert(element, sort)
        })
    }

    fn convert(&mut self, value: Term, sort: Sort) -> Term {
        if self.terms.sort(value) == sort { value } else { self.terms.apply(Op::Convert(sort), &[value]) }
    }

    /// The known targets of a write to elements, with the sort of each one's elements.
    fn written(&mut self, targets: Guarded<Target>, sort: Sort) -> Guarded<(ObjectId, Sort)> {
        let known = |(guard, target)| match target {
            Target::Known(object) => {
                Some((guard, (object, self.element_sort(self.objects.header(object).class)?)))
            }
            Target::Unknown(_) => {
                self.abstraction.blind_writes.insert(Part::Elements(sort));
                None
            }
        };
        targets.into_iter().filter_map(known).collect()
    }

    pub(super) fn store(
        &mut self,
        state: &mut State,
        [array, index, value]: [Term; 3],
        sort: Sort,
    ) -> Option<()> {
        let targets = self.array_targets(state, array, index, sort)?;
        for (guard, (object, sort)) in self.written(targets, sort) {
            let value = self.convert(value, sort);
            if let Some(index) = self.terms.as_number(index) {
                self.write_if(state, guard, Location::Cell(object, index), value);
            } else {
                let elements = self.read(state, Location::Elements(object));
                let stored = self.terms.apply(Op::Store, &[elements, index, value]);
                self.write_if(state, guard, Location::Elements(object), stored);
            }
        }
        Some(())
    }

    /// Both arrays have elements of exactly this sort.
    pub(super) fn copy(&mut self, state: &mut State, operands: [Term; 5], sort: Sort) -> Option<()> {
        const MOST_CELLS: i64 = 1 << 12;
        let [source, from, target, to, count] = operands;
        if let [Some(from), Some(to), Some(count @ ..MOST_CELLS)] =
            [from, to, count].map(|term| self.terms.as_number(term))
        {
            let mut values = Vec::new();
            for index in from..from + count {
                let index = self.terms.index(index);
                values.push(self.load(state, source, index, sort)?);
            }
            return (to..).zip(values).try_for_each(|(index, value)| {
                let index = self.terms.index(index);
                self.store(state, [target, index, value], sort)
            });
        }
        let mut sources = self.targets(state, source, Part::Elements(sort));
        sources.retain(|&mut (_, source)| match source {
            Target::Known(object) => self.element_sort(self.objects.header(object).class) == Some(sort),
            Target::Unknown(_) => true,
        });
        let source =
            self.gather(sources, Op::Choose, |executor, source| executor.elements(state, source, sort))?;
        let targets = self.targets(state, target, Part::Elements(sort));
        for (guard, (object, _)) in
            self.written(targets, sort).into_iter().filter(|(_, found)| found.1 == sort)
        {
            let elements = self.read(state, Location::Elements(object));
            let copied = self.terms.apply(Op::Copy, &[elements, to, source, from, count]);
            self.write_if(state, guard, Location::Elements(object), copied);
        }
        Some(())
    }
}
