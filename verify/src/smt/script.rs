//! Spells terms in SMT-LIB.

use std::fmt::Write;

use num_bigint::Sign;

use super::integers;
use crate::term::{Node, Op, Sort, Term, Terms, Value, unsigned};

#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub terms: &'a Terms,
    /// Whether words are spelled as integers, which not all of their operators can be.
    pub as_integers: bool,
}

impl Script<'_> {
    /// The sort that the solver sees.
    fn seen(&self, sort: Sort) -> Sort {
        if self.as_integers && sort.is_integer() { Sort::Int } else { sort }
    }

    pub fn sort(&self, sort: Sort) -> String {
        match self.seen(sort) {
            Sort::Bool => "Bool".into(),
            Sort::Int => "Int".into(),
            Sort::Bits(width) => format!("(_ BitVec {width})"),
            Sort::Float | Sort::Double => format!("(_ FloatingPoint {})", precision(sort)),
            Sort::Ref => self.sort(self.terms.index_sort),
        }
    }

    fn literal(&self, value: &Value) -> String {
        match *value {
            Value::Int(ref number) if number.sign() == Sign::Minus => format!("(- {})", number.magnitude()),
            Value::Bool(_) | Value::Int(_) => value.to_string(),
            Value::Bits(_, number) if self.as_integers => self.literal(&Value::Int(number.into())),
            Value::Bits(width, number) => format!("(_ bv{} {width})", unsigned(width, number)),
            Value::Float(bits) => format!("((_ to_fp 8 24) #x{bits:08x})"),
            Value::Double(bits) => format!("((_ to_fp 11 53) #x{bits:016x})"),
            Value::Ref(object) => self.literal(&self.terms.index_sort.value(object.into())),
        }
    }

    pub fn name(&self, term: Term) -> String {
        self.terms.value(term).map_or_else(|| format!("t{}", term.index()), |value| self.literal(value))
    }

    /// Whether `term` is declared, and tied to its operands by an [`axiom`](Self::axiom), not computed.
    pub fn is_declared(&self, term: Term) -> bool {
        matches!(self.terms.node(term), Node::Variable(_) | Node::Apply(Op::Select | Op::ToBits, _))
    }

    pub fn axiom(&self, term: Term) -> Option<String> {
        let (name, (op, operands)) = (self.name(term), self.terms.application(term)?);
        let first = self.name(operands[0]);
        match op {
            Op::Select => Some(format!("(= {name} ({first} {}))", self.name(operands[1]))),
            Op::ToBits => {
                Some(format!("(= {first} ((_ to_fp {}) {name}))", precision(self.terms.sort(operands[0]))))
            }
            _ => None,
        }
    }

    /// The limits of a word that is spelled as an integer.
    pub fn limits(&self, term: Term) -> Option<String> {
        match self.terms.sort(term) {
            Sort::Bits(width) if self.as_integers => Some(integers::fits(&self.name(term), width)),
            _ => None,
        }
    }

    /// `body`, in the scope of a definition of each of the sorted `parts` that is not free.
    pub fn bind(&self, parts: &[Term], is_free: impl Fn(Term) -> bool, body: &str) -> String {
        let (mut text, mut depth) = (String::new(), 0);
        for &part in parts.iter().filter(|&&part| !is_free(part)) {
            if let Some((op, operands)) = self.terms.application(part) {
                _ = write!(text, "(let (({} {})) ", self.name(part), self.application(op, operands));
                depth += 1;
            }
        }
        text + body + &")".repeat(depth)
    }

    fn application(&self, op: Op, operands: &[Term]) -> String {
        match self.terms.sort(operands[0]) {
            Sort::Bits(width) if self.as_integers => {
                self.wrapping(op, operands, width, || self.plain(op, operands))
            }
            _ => self.plain(op, operands),
        }
    }

    fn plain(&self, op: Op, operands: &[Term]) -> String {
        let sort = self.seen(self.terms.sort(operands[0]));
        let names: Vec<_> = operands.iter().map(|&operand| self.name(operand)).collect();
        let by_sort = |int, bits, float| match sort {
            Sort::Int => int,
            Sort::Bits(_) => bits,
            _ => float,
        };
        let function = match op {
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Ite => "ite",
            Op::Eq => "=",
            Op::FloatEq => "fp.eq",
            Op::Lt => by_sort("<", "bvslt", "fp.lt"),
            Op::Neg => by_sort("-", "bvneg", "fp.neg"),
            Op::Add => by_sort("+", "bvadd", "fp.add RNE"),
            Op::Sub => by_sort("-", "bvsub", "fp.sub RNE"),
            Op::Mul => by_sort("*", "bvmul", "fp.mul RNE"),
            Op::Div if sort.is_float() => "fp.div RNE",
            Op::Rem if sort.is_float() => return float_remainder(&names[0], &names[1]),
            Op::Div | Op::Rem => return self.division(op, &names[0], operands[1]),
            Op::BitAnd => "bvand",
            Op::BitOr => "bvor",
            Op::BitXor => "bvxor",
            Op::Shl => "bvshl",
            Op::Shr => "bvashr",
            Op::Ushr => "bvlshr",
            Op::Sqrt => "fp.sqrt RNE",
            Op::Floor => "fp.roundToIntegral RTN",
            Op::Ceil => "fp.roundToIntegral RTP",
            Op::Rint => "fp.roundToIntegral RNE",
            Op::FromBits if sort == Sort::Bits(32) => "(_ to_fp 8 24)",
            Op::FromBits => "(_ to_fp 11 53)",
            Op::Convert(target) => return self.conversion(sort, target, sort != Sort::Bits(1), &names[0]),
            Op::ZeroExtend(width) => return self.conversion(sort, Sort::Bits(width), false, &names[0]),
            Op::Select | Op::ToBits | Op::Fill | Op::Store | Op::Copy | Op::Choose => {
                unreachable!("{op:?} is declared, or resolved by a read")
            }
        };
        format!("({function} {})", names.join(" "))
    }

    fn division(&self, op: Op, a: &str, divisor: Term) -> String {
        let (sort, b) = (self.seen(self.terms.sort(divisor)), self.name(divisor));
        let (euclidean, signed) = if op == Op::Div { ("div", "bvsdiv") } else { ("mod", "bvsrem") };
        let result = match sort {
            Sort::Int => format!("(ite (>= {a} 0) ({euclidean} {a} {b}) (- ({euclidean} (- {a}) {b})))"),
            _ => format!("({signed} {a} {b})"),
        };
        let zero = self.literal(&sort.zero());
        match self.terms.as_number(divisor) {
            Some(0) => zero,
            Some(_) => result,
            None => format!("(ite (= {b} {zero}) {zero} {result})"),
        }
    }

    fn conversion(&self, from: Sort, to: Sort, is_signed: bool, a: &str) -> String {
        match (from, to) {
            (Sort::Bits(from), Sort::Bits(to)) if to <= from => format!("((_ extract {} 0) {a})", to - 1),
            (Sort::Bits(from), Sort::Bits(to)) => {
                format!("((_ {}_extend {}) {a})", if is_signed { "sign" } else { "zero" }, to - from)
            }
            // JLS 5.1.3: NaN becomes zero, and what is out of range the nearest limit.
            (_, Sort::Bits(width)) => {
                let limit = 1 << (width - 1);
                let [high, low] = [limit, -limit].map(|number| self.literal(&from.value(number)));
                let [zero, most, least] =
                    [0, limit - 1, -limit].map(|number| self.literal(&to.value(number)));
                format!(
                    "(ite (fp.isNaN {a}) {zero} (ite (fp.geq {a} {high}) {most} \
                     (ite (fp.leq {a} {low}) {least} ((_ fp.to_sbv {width}) RTZ {a}))))"
                )
            }
            _ => format!("((_ to_fp {}) RNE {a})", precision(to)),
        }
    }
}

fn precision(sort: Sort) -> &'static str {
    if sort == Sort::Float { "8 24" } else { "11 53" }
}

/// IEEE's remainder rounds the quotient to the nearest, and Java's towards zero.
fn float_remainder(a: &str, b: &str) -> String {
    format!(
        "(let ((r (fp.rem (fp.abs {a}) (fp.abs {b})))) \
         (let ((m (ite (fp.isNegative r) (fp.add RNE r (fp.abs {b})) r))) (ite (fp.isNegative {a}) (fp.neg m) m)))"
    )
}
