//! The operators, and what they do to constants.

use num_bigint::BigInt;
use num_traits::Zero;

use super::{Sort, Value};

/// An operator. Arithmetic takes its meaning from its operands' sort, and is the JVM's on bits and floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    And,
    Or,
    Ite,
    /// Identity: NaN is itself, and the two zeros differ.
    Eq,
    /// IEEE 754's equality.
    FloatEq,
    Lt,
    Neg,
    Add,
    Sub,
    Mul,
    /// Truncates. An integer divided by zero is zero, and so is the remainder: programs check first.
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    /// A shift's distance has the width of its operand, and must be less than that width.
    Shl,
    Shr,
    Ushr,
    /// A cast. One bit widens to 0 or 1.
    Convert(Sort),
    ZeroExtend(u8),
    Sqrt,
    Floor,
    Ceil,
    Rint,
    FromBits,
    /// Unspecified for NaN.
    ToBits,
    /// An element of an array variable: array, index.
    Select,
    /// The array whose elements are all the operand.
    Fill,
    /// Array, index, element.
    Store,
    /// Target, its start, source, its start, count.
    Copy,
    /// `Ite` for arrays.
    Choose,
}

impl Op {
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, And | Or | Eq | FloatEq | Add | Mul | BitAnd | BitOr | BitXor)
    }

    /// The sort of the result, given a way to find the sort of an operand.
    pub(super) fn sort(self, operand: impl Fn(usize) -> Sort) -> Sort {
        match self {
            Self::Eq | Self::FloatEq | Self::Lt => Sort::Bool,
            Self::Ite | Self::Choose => operand(1),
            Self::Convert(sort) => sort,
            Self::ZeroExtend(width) => Sort::Bits(width),
            Self::FromBits if operand(0) == Sort::Bits(32) => Sort::Float,
            Self::FromBits => Sort::Double,
            Self::ToBits => Sort::Bits(if operand(0) == Sort::Float { 32 } else { 64 }),
            _ => operand(0),
        }
    }

    /// The result on constants. There is none for arrays, or for operands of the wrong sort.
    pub fn evaluate(self, operands: &[&Value]) -> Option<Value> {
        use Value::*;
        Some(match (self, operands) {
            (Self::Fill, _) => return None,
            (Self::Not, [Bool(a)]) => Bool(!a),
            (Self::And, [Bool(a), Bool(b)]) => Bool(a & b),
            (Self::Or, [Bool(a), Bool(b)]) => Bool(a | b),
            (Self::Ite, &[Bool(condition), a, b]) => if *condition { a } else { b }.clone(),
            (Self::Eq, [a, b]) => Bool(a == b),
            (Self::Neg, [Int(a)]) => Int(-a),
            (_, [Int(a), Int(b)]) => self.on_integers(a, b)?,
            (Self::FromBits, &[&Bits(32, bits)]) => Value::float(f32::from_bits(bits as u32)),
            (Self::FromBits, &[&Bits(_, bits)]) => Value::double(f64::from_bits(bits as u64)),
            (Self::Convert(sort), &[&Bits(_, a)]) if sort.is_float() => sort.value(a.into()),
            (_, &[&Bits(width, a), ref rest @ ..]) => {
                let (sort, b) =
                    (Sort::Bits(width), rest.first().and_then(|b| b.number()).unwrap_or_default());
                self.sort(|_| sort).value(self.on_numbers(sort, [a, b, 0])?.into())
            }
            (Self::ToBits, &[&Float(bits)]) => Value::bits(32, bits.into()),
            (Self::ToBits, &[&Double(bits)]) => Value::bits(64, bits as i64),
            (_, [a]) => self.on_reals(a.sort(), a.real()?, 0.0)?,
            (_, [a, b]) => self.on_reals(a.sort(), a.real()?, b.real()?)?,
            _ => return None,
        })
    }

    fn on_integers(self, a: &BigInt, b: &BigInt) -> Option<Value> {
        /// Repeated squaring would otherwise fill the memory in a few dozen steps.
        const MOST_BITS: u64 = 1 << 20;
        Some(Value::Int(match self {
            Self::Lt => return Some(Value::Bool(a < b)),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul if a.bits() + b.bits() <= MOST_BITS => a * b,
            Self::Div | Self::Rem if b.is_zero() => BigInt::ZERO,
            Self::Div => a / b,
            Self::Rem => a % b,
            _ => return None,
        }))
    }

    /// The result on what [`Value::number`] gives, where the first operand has this sort. There is none if an
    /// unbounded integer outgrows 64 bits.
    #[inline]
    pub fn on_numbers(self, sort: Sort, [a, b, c]: [i64; 3]) -> Option<i64> {
        let width = if let Sort::Bits(width) = sort { width } else { 64 };
        let exact =
            |(result, has_wrapped): (i64, bool)| (!has_wrapped || sort != Sort::Int).then_some(result);
        let result = match self {
            Self::Ite => return Some(if a != 0 { b } else { c }),
            Self::Eq => return Some((a == b).into()),
            Self::Lt => return Some((a < b).into()),
            Self::Convert(Sort::Bits(other)) => {
                return Some(signed(other, if width == 1 { a & 1 } else { a }));
            }
            Self::ZeroExtend(_) => return Some(unsigned(width, a) as i64),
            Self::Not => a ^ 1,
            Self::And | Self::BitAnd => a & b,
            Self::Or | Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::Neg => exact(a.overflowing_neg())?,
            Self::Add => exact(a.overflowing_add(b))?,
            Self::Sub => exact(a.overflowing_sub(b))?,
            Self::Mul => exact(a.overflowing_mul(b))?,
            Self::Div | Self::Rem if b == 0 => 0,
            Self::Div => exact(a.overflowing_div(b))?,
            Self::Rem => a.wrapping_rem(b),
            Self::Shl => a.wrapping_shl(b as u32),
            Self::Shr => a.wrapping_shr(b as u32),
            Self::Ushr => unsigned(width, a).wrapping_shr(b as u32) as i64,
            _ => return None,
        };
        Some(signed(width, result))
    }

    /// Doubles have over twice the precision of floats, so rounding twice gives the right float.
    fn on_reals(self, sort: Sort, a: f64, b: f64) -> Option<Value> {
        let round =
            |sort, real| if sort == Sort::Float { Value::float(real as f32) } else { Value::double(real) };
        let result = match self {
            Self::Lt => return Some(Value::Bool(a < b)),
            Self::FloatEq => return Some(Value::Bool(a == b)),
            Self::Convert(Sort::Bits(32)) => return Some(Value::bits(32, (a as i32).into())),
            Self::Convert(Sort::Bits(64)) => return Some(Value::bits(64, a as i64)),
            Self::Convert(other) => return Some(round(other, a)),
            Self::Neg => -a,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::Sqrt => a.sqrt(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Rint => a.round_ties_even(),
            _ => return None,
        };
        Some(round(sort, result))
    }
}

/// The low `width` bits of `number`.
pub fn unsigned(width: u8, number: i64) -> u64 {
    number as u64 & (u64::MAX >> (64 - width))
}

/// The low `width` bits of `number`, sign-extended.
pub fn signed(width: u8, number: i64) -> i64 {
    number << (64 - width) >> (64 - width)
}
