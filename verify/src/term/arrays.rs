//! Reads of arrays. Writes and copies are resolved here, so a solver sees only uninterpreted functions.

use smallvec::smallvec;

use super::{Op, Term, Terms};

impl Terms {
    pub fn select(&mut self, array: Term, index: Term) -> Term {
        if let Some(&known) = self.selections.get(&(array, index)) {
            return known;
        }
        let element = match self.application(array) {
            Some((Op::Fill, &[element])) => return element,
            Some((Op::Store, &[earlier, at, element])) => {
                let hit = self.eq(at, index);
                self.either(hit, |_| element, |terms| terms.select(earlier, index))
            }
            Some((Op::Choose, &[condition, a, b])) => {
                self.either(condition, |terms| terms.select(a, index), |terms| terms.select(b, index))
            }
            Some((Op::Copy, &[target, to, source, from, count])) => {
                let distance = self.sub(index, to);
                let (started, unfinished) = (self.le(to, index), self.lt(distance, count));
                let (hit, origin) = (self.and(started, unfinished), self.add(from, distance));
                self.either(hit, |terms| terms.select(source, origin), |terms| terms.select(target, index))
            }
            _ => self.verbatim(Op::Select, smallvec![array, index]),
        };
        self.selections.insert((array, index), element);
        element
    }

    /// A choice that builds only the arms that it needs.
    fn either(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Term,
        otherwise: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        match condition {
            Term::TRUE => then(self),
            Term::FALSE => otherwise(self),
            _ => {
                let (then, otherwise) = (then(self), otherwise(self));
                self.ite(condition, then, otherwise)
            }
        }
    }
}
