//! Candidates about how far a loop has moved its numbers, and how those distances keep pace.

use indexmap::IndexSet;

use super::candidates::{Breadth, Proposer};
use crate::term::{Op, Term};

/// A number's distance from its start, and what one iteration can add to it.
struct Traveller {
    distance: Term,
    strides: IndexSet<Term>,
}

impl Proposer<'_> {
    /// `first` are the predicate's arguments before the loop, and `steps` those after each kind of iteration.
    pub(super) fn relate_to_start(&mut self, first: &[Term], steps: &[&Vec<Term>], breadth: Breadth) {
        let (mut travellers, mut unmoved) = (Vec::new(), Term::TRUE);
        for (index, (&formal, &start)) in self.predicate.formals.iter().zip(first).enumerate() {
            if !self.numbers.contains(&formal) || self.mentions_formal(start) != Some(false) {
                continue;
            }
            let is_at_start = self.terms.eq(formal, start);
            unmoved = self.terms.and(unmoved, is_at_start);
            self.quantities.shift_insert(0, start);
            let mut strides = IndexSet::new();
            for step in steps {
                let arms =
                    self.terms.operands_of(Op::Ite, step[index]).map_or([step[index]; 2], |[_, a, b]| [a, b]);
                strides.extend(arms.map(|next| self.terms.sub(next, formal)));
            }
            strides.retain(|&stride| match self.terms.as_number(stride) {
                Some(number) => number != 0,
                None => breadth != Breadth::Plain && self.mentions_formal(stride) == Some(false),
            });
            let traveller = Traveller { distance: self.terms.sub(formal, start), strides };
            self.keep_in_step(&traveller);
            travellers.iter().for_each(|other| self.keep_pace(&traveller, other));
            travellers.push(traveller);
        }
        self.stop_at_limits(unmoved);
    }

    /// A counter stays within its limit, or one past it, unless it started beyond it.
    fn stop_at_limits(&mut self, unmoved: Term) {
        for test in self.tests.clone() {
            let sides =
                self.terms.operands_of(Op::Lt, test).filter(|&[a, _]| self.terms.sort(a).is_integer());
            for (counter, limit) in sides.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
                let one = self.terms.number(self.terms.sort(limit), 1);
                for limit in [limit, self.terms.add(limit, one)] {
                    let bound = self.terms.le(counter, limit);
                    self.candidates.extend([bound, self.terms.or(unmoved, bound)]);
                }
            }
        }
    }

    fn keep_in_step(&mut self, traveller: &Traveller) {
        for &stride in &traveller.strides {
            if self.terms.as_number(stride).is_some_and(|stride| stride.unsigned_abs() > 1) {
                let rest = self.terms.apply(Op::Rem, &[traveller.distance, stride]);
                let zero = self.terms.number(self.terms.sort(rest), 0);
                self.candidates.insert(self.terms.eq(rest, zero));
            }
        }
    }

    fn keep_pace(&mut self, one: &Traveller, other: &Traveller) {
        let sort = self.terms.sort(one.distance);
        if self.terms.sort(other.distance) != sort {
            return;
        }
        let (sum, zero) = (self.terms.add(one.distance, other.distance), self.terms.number(sort, 0));
        self.candidates.extend([self.terms.eq(sum, zero), self.terms.eq(one.distance, other.distance)]);
        for (&own, &theirs) in
            one.strides.iter().flat_map(|a| other.strides.iter().map(move |b| (a, b))).take(4)
        {
            let (a, b) = (self.terms.mul(one.distance, theirs), self.terms.mul(other.distance, own));
            self.candidates.extend([self.terms.eq(a, b), self.terms.le(a, b), self.terms.le(b, a)]);
        }
    }
}
