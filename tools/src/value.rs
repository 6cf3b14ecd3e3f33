//! An event's 64 bits of value, read by their Java type.

use std::fmt;

use serde::{Serialize, Serializer};
use wiretap_history::ValueType;

/// A value of a Java program. It prints exactly: different values never look alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// How to read the bits.
    pub of_type: ValueType,
    /// As in [`wiretap_history::Event::value`]. Bits beyond the type's width are ignored.
    pub bits: u64,
}

/// The type's keyword in Java, or `reference`.
pub fn type_name(of_type: ValueType) -> &'static str {
    match of_type {
        ValueType::Boolean => "boolean",
        ValueType::Byte => "byte",
        ValueType::Char => "char",
        ValueType::Short => "short",
        ValueType::Int => "int",
        ValueType::Long => "long",
        ValueType::Float => "float",
        ValueType::Double => "double",
        ValueType::Reference => "reference",
    }
}

impl Value {
    /// The number that a `boolean`, a `char` or an integer stands for.
    fn integer(self) -> i64 {
        match self.of_type {
            ValueType::Boolean | ValueType::Byte => (self.bits as i8).into(),
            ValueType::Char => (self.bits as u16).into(),
            ValueType::Short => (self.bits as i16).into(),
            ValueType::Int => (self.bits as i32).into(),
            _ => self.bits as i64,
        }
    }

    fn float(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }

    fn double(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.of_type, self.integer()) {
            (ValueType::Reference, 0) => f.write_str("null"),
            (ValueType::Reference, _) => write!(f, "#{}", self.bits),
            (ValueType::Boolean, 0) => f.write_str("false"),
            (ValueType::Boolean, 1) => f.write_str("true"),
            (ValueType::Char, code @ 0x20..0x7f) => write!(f, "{:?}", char::from(code as u8)),
            (ValueType::Char, code) => write!(f, "'\\u{code:04x}'"),
            (ValueType::Float, _) if self.float().is_nan() => write!(f, "NaN({:#x})", self.bits as u32),
            (ValueType::Float, _) => write!(f, "{:?}", self.float()),
            (ValueType::Double, _) if self.double().is_nan() => write!(f, "NaN({:#x})", self.bits),
            (ValueType::Double, _) => write!(f, "{:?}", self.double()),
            (_, number) => f.write_str(itoa::Buffer::new().format(number)),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.of_type, self.integer()) {
            (ValueType::Reference, 0) => serializer.serialize_none(),
            (ValueType::Reference, _) => serializer.serialize_u64(self.bits),
            (ValueType::Boolean, truth @ 0..=1) => serializer.serialize_bool(truth == 1),
            (ValueType::Float, _) if self.float().is_finite() => serializer.serialize_f32(self.float()),
            (ValueType::Double, _) if self.double().is_finite() => serializer.serialize_f64(self.double()),
            // JSON has no number for an infinity or a NaN.
            (ValueType::Float | ValueType::Double, _) => serializer.collect_str(self),
            (_, number) => serializer.serialize_i64(number),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ValueType::*;

    #[test]
    fn edge_values_print_exactly() {
        let cases = [
            (Boolean, 1, "true", "true"),
            (Boolean, 2, "2", "2"),
            (Byte, 0x80, "-128", "-128"),
            (Char, 0x27, r"'\''", "39"),
            (Char, 0x1b, r"'\u001b'", "27"),
            (Char, 0xd800, r"'\ud800'", "55296"),
            (Short, u64::MAX, "-1", "-1"),
            (Int, 0x8000_0000, "-2147483648", "-2147483648"),
            (Long, 1 << 63, "-9223372036854775808", "-9223372036854775808"),
            (Float, 0.1f32.to_bits().into(), "0.1", "0.1"),
            (Float, 0x7fc0_0001, "NaN(0x7fc00001)", r#""NaN(0x7fc00001)""#),
            (Double, 1 << 63, "-0.0", "-0.0"),
            (Double, f64::NEG_INFINITY.to_bits(), "-inf", r#""-inf""#),
            (Reference, 0, "null", "null"),
            (Reference, 7, "#7", "7"),
        ];
        for (of_type, bits, text, json) in cases {
            let value = Value { of_type, bits };
            assert_eq!(value.to_string(), text);
            assert_eq!(serde_json::to_string(&value).unwrap(), json);
        }
    }
}
