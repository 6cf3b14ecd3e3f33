//! Intervals for the terms that a path constrains. They settle most branches without a solver.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::term::{Op, Sort, Term, Terms};

/// The least and the greatest value. Truth values count as 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range(pub i128, pub i128);

/// Stands for no bound. It is so far past `LARGEST` that no sum brings it back.
const UNBOUNDED: i128 = 1 << 100;
const LARGEST: i128 = 1 << 64;
/// How far into a term an interval is computed.
const DEPTH: u32 = 4;

impl Range {
    fn of(sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self(0, 1),
            Sort::Bits(width) => Self(-1 << (width - 1), (1 << (width - 1)) - 1),
            _ => Self(-UNBOUNDED, UNBOUNDED),
        }
    }

    fn loosened(self) -> Self {
        let low = if self.0 < -LARGEST { -UNBOUNDED } else { self.0.min(LARGEST) };
        Self(low, if self.1 > LARGEST { UNBOUNDED } else { self.1.max(-LARGEST) })
    }

    fn truth(always: bool, never: bool) -> Self {
        Self(always.into(), (!never).into())
    }

    pub fn point(self) -> Option<i128> {
        (self.0 == self.1).then_some(self.0)
    }

    fn meet(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1).loosened()
    }

    fn negated(self) -> Self {
        Self(-self.1, -self.0)
    }

    fn times(self, other: Self) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        let products = corners.map(|(a, b)| a.saturating_mul(b));
        products
            .into_iter()
            .fold(Self(products[0], products[0]), |all, next| all.hull(Self(next, next)))
            .loosened()
    }

    fn fits(self, sort: Sort) -> bool {
        self.meet(Self::of(sort)) == self
    }
}

#[derive(Clone, Default)]
pub struct Ranges(Rc<FxHashMap<Term, Range>>);

impl Ranges {
    pub fn of(&self, terms: &Terms, term: Term) -> Range {
        self.compute(terms, term, DEPTH)
    }

    fn compute(&self, terms: &Terms, term: Term, depth: u32) -> Range {
        if let Some(number) = terms.as_number(term) {
            return Range(number.into(), number.into());
        }
        let sort = terms.sort(term);
        let known = self.0.get(&term).copied().unwrap_or(Range::of(sort));
        let derived = terms
            .application(term)
            .filter(|_| depth > 0 && known.point().is_none() && !sort.is_float())
            .and_then(|(op, operands)| self.derive(terms, op, operands, depth - 1));
        // A result that does not fit has wrapped, and may be anything.
        derived.filter(|range| range.fits(sort)).map_or(known, |range| range.meet(known))
    }

    fn derive(&self, terms: &Terms, op: Op, operands: &[Term], depth: u32) -> Option<Range> {
        let sort = terms.sort(operands[0]);
        if sort.is_float() || sort == Sort::Bits(1) || op == Op::Select {
            return None;
        }
        let operand = |index: usize| self.compute(terms, operands[index], depth);
        let a = operand(0);
        match op {
            Op::Not => return Some(Range(1 - a.1, 1 - a.0)),
            Op::Neg => return Some(a.negated()),
            Op::Convert(_) => return Some(a),
            Op::ZeroExtend(_) => return Some(if a.0 >= 0 { a } else { Range(0, 2 * Range::of(sort).1 + 1) }),
            Op::Ite if a.0 == 1 => return Some(operand(1)),
            Op::Ite if a.1 == 0 => return Some(operand(2)),
            Op::Ite => return Some(operand(1).hull(operand(2))),
            _ => {}
        }
        let b = (operands.len() == 2).then(|| operand(1))?;
        Some(match (op, b.point()) {
            (Op::And, _) => Range(a.0.min(b.0), a.1.min(b.1)),
            (Op::Or, _) => Range(a.0.max(b.0), a.1.max(b.1)),
            (Op::Eq, point) => Range::truth(point.is_some() && a == b, a.1 < b.0 || b.1 < a.0),
            (Op::Lt, _) => Range::truth(a.1 < b.0, a.0 >= b.1),
            (Op::Add, _) => a.plus(b),
            (Op::Sub, _) => a.plus(b.negated()),
            (Op::Mul, _) => a.times(b),
            (Op::Div, Some(divisor @ 1..)) => {
                let divide = |bound: i128| if bound.abs() == UNBOUNDED { bound } else { bound / divisor };
                Range(divide(a.0), divide(a.1))
            }
            (Op::Rem, Some(divisor @ 1..)) => match a.point() {
                Some(point) => Range(point % divisor, point % divisor),
                None => Range(a.0.clamp(1 - divisor, 0), a.1.clamp(0, divisor - 1)),
            },
            (Op::BitAnd, _) if b.0 >= 0 => Range(0, b.1),
            (Op::Shl, Some(distance @ 0..64)) => a.times(Range(1 << distance, 1 << distance)),
            (Op::Shr | Op::Ushr, Some(distance @ 0..64)) if op == Op::Shr || a.0 >= 0 => {
                Range(a.0 >> distance, a.1 >> distance)
            }
            _ => return None,
        })
    }

    /// Narrows the intervals with the knowledge that `condition` is `truth`.
    pub fn learn(&mut self, terms: &Terms, condition: Term, truth: bool) {
        self.narrow(terms, condition, Range(truth.into(), truth.into()));
        match (terms.application(condition), truth) {
            (Some((Op::Not, &[inner])), _) => self.learn(terms, inner, !truth),
            (Some((Op::And, &[a, b])), true) | (Some((Op::Or, &[a, b])), false) => {
                self.learn(terms, a, truth);
                self.learn(terms, b, truth);
            }
            (Some((Op::And | Op::Or, &[a, b])), _) => {
                let is_ruled_out = |side| self.of(terms, side).point() == Some((!truth).into());
                if let Some((_, other)) = [(a, b), (b, a)].into_iter().find(|&(side, _)| is_ruled_out(side)) {
                    self.learn(terms, other, truth);
                }
            }
            (Some((op @ (Op::Lt | Op::Eq), &[a, b])), _) if terms.sort(a).is_integer() => match (op, truth) {
                (Op::Lt, true) => self.order(terms, a, b, 1),
                (Op::Lt, false) => self.order(terms, b, a, 0),
                (_, true) => {
                    self.order(terms, a, b, 0);
                    self.order(terms, b, a, 0);
                }
                (_, false) if self.of(terms, a).1 <= self.of(terms, b).0 => self.order(terms, a, b, 1),
                (_, false) if self.of(terms, b).1 <= self.of(terms, a).0 => self.order(terms, b, a, 1),
                (_, false) => {}
            },
            _ => {}
        }
    }

    /// Learns that `small + gap <= large`.
    fn order(&mut self, terms: &Terms, small: Term, large: Term, gap: i128) {
        let (least, most) = (self.of(terms, small).0, self.of(terms, large).1);
        self.narrow(terms, small, Range(-UNBOUNDED, most - gap).loosened());
        self.narrow(terms, large, Range(least + gap, UNBOUNDED).loosened());
    }

    fn narrow(&mut self, terms: &Terms, term: Term, range: Range) {
        let sort = terms.sort(term);
        let known = self.0.get(&term).copied().unwrap_or(Range::of(sort));
        let range = range.meet(known);
        if range == known || terms.value(term).is_some() {
            return;
        }
        Rc::make_mut(&mut self.0).insert(term, range);
        match (terms.application(term), sort) {
            (Some((Op::Add, &[base, offset])), _) if terms.value(offset).is_some() => {
                let offset = self.of(terms, offset);
                if self.of(terms, base).plus(offset).fits(sort) {
                    self.narrow(terms, base, range.plus(offset.negated()));
                }
            }
            (Some((Op::Convert(_), &[inner])), Sort::Bits(wide)) => {
                if matches!(terms.sort(inner), Sort::Bits(narrow) if 1 < narrow && narrow < wide) {
                    self.narrow(terms, inner, range);
                }
            }
            _ => {}
        }
    }

    /// What holds on either of two paths.
    pub fn join(&self, other: &Self) -> Self {
        let common =
            self.0.iter().filter_map(|(&term, range)| Some((term, range.hull(*other.0.get(&term)?))));
        Self(Rc::new(common.collect()))
    }
}
