//! Field and method descriptors (JVMS 4.3).

use std::iter;

use crate::{Error, Result};

/// The descriptor and the keyword of each type that is no reference.
pub const PRIMITIVES: [(&str, &str); 9] = [
    ("Z", "boolean"),
    ("B", "byte"),
    ("C", "char"),
    ("S", "short"),
    ("I", "int"),
    ("J", "long"),
    ("F", "float"),
    ("D", "double"),
    ("V", "void"),
];

/// A field descriptor as Java spells it, such as `a.B$C[]`.
pub fn java_type(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let keyword = PRIMITIVES.iter().find(|(letter, _)| *letter == element).map(|&(_, keyword)| keyword);
    let name = keyword.or_else(|| element.strip_prefix('L')?.strip_suffix(';')).unwrap_or(element);
    name.replace('/', ".") + &"[]".repeat(descriptor.len() - element.len())
}

/// The same for a class's internal name, which for an array is a descriptor.
pub fn java_class(class: &str) -> String {
    if class.starts_with('[') { java_type(class) } else { class.replace('/', ".") }
}

/// How many stack or local slots a value of this type takes: none for `V`.
#[inline]
pub fn slots(field: &[u8]) -> usize {
    match field {
        b"V" => 0,
        b"J" | b"D" => 2,
        _ => 1,
    }
}

/// A method descriptor, split into its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    parameters: &'a [u8],
    /// How many slots the parameters take, without any receiver.
    pub parameter_slots: usize,
    /// The descriptor of the result.
    pub result: &'a [u8],
}

impl<'a> Signature<'a> {
    /// Splits a descriptor such as `(I[J)V`.
    pub fn parse(method: &'a [u8]) -> Result<Self> {
        let inside = method.strip_prefix(b"(").ok_or(Error::BadDescriptor)?;
        // A class name may contain a parenthesis, so the closing one is found by walking.
        let (mut rest, mut parameter_slots) = (inside, 0);
        while let Some(parameter) = take_field(&mut rest) {
            parameter_slots += slots(parameter);
        }
        match rest {
            [b')', result @ ..] if !result.is_empty() => {
                Ok(Self { parameters: &inside[..inside.len() - rest.len()], parameter_slots, result })
            }
            _ => Err(Error::BadDescriptor),
        }
    }

    /// The descriptor of each parameter.
    pub fn parameters(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let mut rest = self.parameters;
        iter::from_fn(move || take_field(&mut rest))
    }
}

fn take_field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let element = rest.iter().position(|&byte| byte != b'[')?;
    let last = match rest[element] {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => element,
        b'L' => rest.iter().position(|&byte| byte == b';')?,
        _ => return None,
    };
    rest.split_off(..=last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_split_and_measured() {
        let signature = Signature::parse(b"(J[[DLa)b;Z)[I").unwrap();
        assert_eq!(signature.parameters().collect::<Vec<_>>(), [&b"J"[..], b"[[D", b"La)b;", b"Z"]);
        assert_eq!((signature.parameter_slots, signature.result), (5, &b"[I"[..]));
    }

    #[test]
    fn malformed_signatures_are_refused() {
        for malformed in ["", "I", "(", "()", "(V)V", "([)V", "(La)V"] {
            assert_eq!(Signature::parse(malformed.as_bytes()), Err(Error::BadDescriptor), "{malformed}");
        }
    }
}
