//! Candidates about every element in a part of an array.
//!
//! They mention one variable, the ghost, that nothing else constrains. So what is shown for it holds for
//! all indices, and a premise may be used at any.

use indexmap::IndexSet;

use super::candidates::Proposer;
use super::{Horn, PredicateId};
use crate::term::{Op, Sort, Term, Terms};

const MOST_CLAIMS: usize = 8;

/// The indices at which `roots` read arrays.
pub fn indices(terms: &Terms, roots: &[Term]) -> IndexSet<Term> {
    let reads = terms.parts(roots).into_iter().filter_map(|part| terms.operands_of(Op::Select, part));
    reads.map(|[_, index]| index).filter(|&index| terms.sort(index) != Sort::Ref).collect()
}

impl Proposer<'_> {
    /// For each index in `conditions`, those that read there, said of the ghost instead.
    fn at_ghost(&mut self, conditions: &[Term]) -> Vec<Vec<Term>> {
        let mut found = Vec::new();
        for index in indices(self.terms, conditions) {
            if self.terms.value(index).is_none() {
                let mut moved = self.terms.substitute(conditions, [(index, self.ghost)]);
                moved.retain(|&term| {
                    self.mentions_formal(term).is_some() && indices(self.terms, &[term]).contains(&self.ghost)
                });
                found.extend((!moved.is_empty()).then_some(moved));
            }
        }
        found
    }

    /// What an iteration establishes about the element that it passes.
    fn claims_of_step(&mut self, conditions: &[Term], next: &[Term]) -> Vec<Term> {
        let mut claims = self.at_ghost(conditions).concat();
        for (&formal, &value) in self.predicate.formals.iter().zip(next) {
            match self.terms.application(value) {
                Some((Op::Store, &[array, index, element])) if array == formal => {
                    let read = self.terms.select(array, index);
                    let stored = self.terms.eq(read, element);
                    claims.extend(self.at_ghost(&[stored]).concat());
                }
                // The loops of `forall` and `exists`.
                Some((op @ (Op::And | Op::Or), &[flag, test] | &[test, flag])) if flag == formal => {
                    for test in self.at_ghost(&[test]).concat() {
                        claims.push(if op == Op::And {
                            self.terms.implies(flag, test)
                        } else {
                            self.terms.implies(test, flag)
                        });
                    }
                }
                _ => {}
            }
        }
        claims
    }

    pub(super) fn describe_elements(&mut self, horn: &Horn, id: PredicateId, first: &[Term]) {
        let mut claims = IndexSet::new();
        for clause in
            horn.clauses.iter().filter(|clause| clause.premises.iter().any(|atom| atom.predicate == id))
        {
            match &clause.head {
                Some(head) if head.predicate == id => {
                    claims.extend(self.claims_of_step(&clause.conditions, &head.arguments))
                }
                Some(_) => {}
                None => {
                    for failure in self.at_ghost(&clause.conditions) {
                        let failure = self.terms.all(&failure);
                        claims.shift_insert(0, self.terms.not(failure));
                    }
                }
            }
        }
        let (ghost, zero) = (self.ghost, self.terms.index(0));
        for (&counter, &start) in self.predicate.formals.iter().zip(first) {
            if !self.numbers.contains(&counter) || self.terms.sort(counter) != self.terms.index_sort {
                continue;
            }
            let mut parts = vec![[self.terms.le(zero, ghost), self.terms.lt(ghost, counter)]];
            if self.mentions_formal(start) == Some(false) && start != zero {
                parts.push([self.terms.le(start, ghost), self.terms.lt(ghost, counter)]);
                parts.push([self.terms.lt(counter, ghost), self.terms.le(ghost, start)]);
            }
            for part in parts {
                let is_inside = self.terms.all(&part);
                self.candidates.extend(
                    claims.iter().take(MOST_CLAIMS).map(|&claim| self.terms.implies(is_inside, claim)),
                );
            }
        }
    }
}
