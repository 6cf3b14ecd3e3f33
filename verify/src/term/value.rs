//! Concrete values and their sorts.

use std::fmt;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::op::signed;

/// The type of a term. An array has the sort of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    /// An unbounded integer.
    Int,
    /// A two's complement integer of this width.
    Bits(u8),
    Float,
    Double,
    /// An object's number, or 0 for null.
    Ref,
}

/// A constant of some [`Sort`]. Floats are kept as bits, with a single NaN as in SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(bool),
    Int(BigInt),
    /// A width, and the value sign-extended from it.
    Bits(u8, i64),
    Float(u32),
    Double(u64),
    Ref(i64),
}

impl Sort {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Bits(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// `number` in this sort, wrapped if it does not fit.
    pub fn value(self, number: i128) -> Value {
        match self {
            Self::Bool => Value::Bool(number != 0),
            Self::Int => Value::Int(number.into()),
            Self::Bits(width) => Value::bits(width, number as i64),
            Self::Float => Value::float(number as f32),
            Self::Double => Value::double(number as f64),
            Self::Ref => Value::Ref(number as i64),
        }
    }

    /// 0, false or null.
    pub fn zero(self) -> Value {
        self.value(0)
    }
}

impl Value {
    pub fn bits(width: u8, number: i64) -> Self {
        Self::Bits(width, signed(width, number))
    }

    pub fn float(number: f32) -> Self {
        Self::Float(if number.is_nan() { 0x7fc0_0000 } else { number.to_bits() })
    }

    pub fn double(number: f64) -> Self {
        Self::Double(if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() })
    }

    pub fn sort(&self) -> Sort {
        match *self {
            Self::Bool(_) => Sort::Bool,
            Self::Int(_) => Sort::Int,
            Self::Bits(width, _) => Sort::Bits(width),
            Self::Float(_) => Sort::Float,
            Self::Double(_) => Sort::Double,
            Self::Ref(_) => Sort::Ref,
        }
    }

    /// The value as a number, unless it is a float or needs more than 64 bits.
    pub fn number(&self) -> Option<i64> {
        match *self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Int(ref number) => number.to_i64(),
            Self::Bits(_, number) | Self::Ref(number) => Some(number),
            Self::Float(_) | Self::Double(_) => None,
        }
    }

    /// The value of a float or a double.
    pub fn real(&self) -> Option<f64> {
        match *self {
            Self::Float(bits) => Some(f32::from_bits(bits).into()),
            Self::Double(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }
}

/// Spells numbers so that Java's `parse` methods read them back exactly.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            _ if self.real() == Some(f64::INFINITY) => f.write_str("Infinity"),
            _ if self.real() == Some(f64::NEG_INFINITY) => f.write_str("-Infinity"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Int(ref number) => number.fmt(f),
            Self::Bits(_, number) => number.fmt(f),
            Self::Float(bits) => write!(f, "{:?}", f32::from_bits(bits)),
            Self::Double(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Self::Ref(0) => f.write_str("null"),
            Self::Ref(object) => write!(f, "@{object}"),
        }
    }
}
