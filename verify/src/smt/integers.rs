//! Spells words as integers that wrap. Solvers order and divide integers far faster than vectors of bits.

use super::Script;
use crate::term::{Op, Sort, Term, Terms};

/// Whether `term`'s own operator is linear when words are integers.
pub fn is_arithmetic(terms: &Terms, term: Term) -> bool {
    let Some((op, operands)) = terms.application(term) else { return !terms.sort(term).is_float() };
    let constant = operands.get(1).and_then(|&operand| terms.as_number(operand));
    match (op, terms.sort(operands[0])) {
        (_, sort) if sort.is_float() || terms.sort(term).is_float() => false,
        (Op::Mul | Op::Div | Op::Rem, _) => !terms.is_nonlinear(term),
        (Op::Shl | Op::Shr | Op::Ushr, Sort::Bits(width)) => {
            constant.is_some_and(|by| (1..width.into()).contains(&by))
        }
        (Op::BitAnd, _) => constant.is_some_and(|mask| mask > 0 && (mask as u64 + 1).is_power_of_two()),
        _ => !matches!(op, Op::BitOr | Op::BitXor),
    }
}

/// Half of the number of words of this width.
fn half(width: u8) -> i128 {
    1 << (width - 1)
}

/// For a number that is at most one turn out of range.
fn carry(number: &str, width: u8) -> String {
    let (half, all) = (half(width), 2 * half(width));
    format!("(let ((n {number})) (ite (>= n {half}) (- n {all}) (ite (< n (- {half})) (+ n {all}) n)))")
}

fn wrap(number: &str, width: u8) -> String {
    let (half, all) = (half(width), 2 * half(width));
    format!("(let ((n {number})) (ite {} n (- (mod (+ n {half}) {all}) {half})))", fits("n", width))
}

pub fn fits(number: &str, width: u8) -> String {
    format!("(and (<= (- {0}) {number}) (< {number} {0}))", half(width))
}

impl Script<'_> {
    /// An operation on words, if it differs from the same on integers. `plain` is that one.
    pub(super) fn wrapping(
        &self,
        op: Op,
        operands: &[Term],
        width: u8,
        plain: impl Fn() -> String,
    ) -> String {
        let a = self.name(operands[0]);
        let constant = operands.get(1).and_then(|&operand| self.terms.as_number(operand)).unwrap_or_default();
        let unsigned = format!("(ite (< {a} 0) (+ {a} {}) {a})", 2 * half(width));
        match op {
            Op::Neg | Op::Add | Op::Sub => carry(&plain(), width),
            Op::Div if constant == -1 => carry(&plain(), width),
            Op::Mul if matches!(constant, -2..=2) => carry(&plain(), width),
            Op::Mul => wrap(&plain(), width),
            Op::Shl => wrap(&format!("(* {a} {})", 1i128 << constant), width),
            Op::Shr => format!("(div {a} {})", 1i128 << constant),
            Op::Ushr => format!("(div {unsigned} {})", 1i128 << constant),
            Op::BitAnd => format!("(mod {a} {})", i128::from(constant) + 1),
            Op::Convert(Sort::Bits(narrower)) if narrower < width => wrap(&a, narrower),
            Op::Convert(_) if width > 1 => a,
            Op::Convert(_) | Op::ZeroExtend(_) => unsigned,
            _ => plain(),
        }
    }
}
