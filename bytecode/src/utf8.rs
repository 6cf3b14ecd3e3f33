//! Modified UTF-8 (JVMS 4.4.7): UTF-16 units encoded one by one, with NUL in two bytes.

use std::borrow::Cow;
use std::char::REPLACEMENT_CHARACTER;
use std::iter;

/// Converts modified UTF-8 to the real thing. Lone surrogates and invalid bytes become U+FFFD.
pub fn decode_utf8(modified: &[u8]) -> Cow<'_, str> {
    // The encodings differ only in sequences that real UTF-8 forbids.
    if let Ok(text) = str::from_utf8(modified) {
        return Cow::Borrowed(text);
    }
    char::decode_utf16(utf16_units(modified))
        .map(|decoded| decoded.unwrap_or(REPLACEMENT_CHARACTER))
        .collect()
}

/// The `char`s of the Java string that `modified` encodes.
pub fn utf16_units(mut modified: &[u8]) -> impl Iterator<Item = u16> {
    iter::from_fn(move || {
        let (unit, length) = first_unit(modified)?;
        modified = &modified[length..];
        Some(unit)
    })
}

/// The first UTF-16 unit, and how many bytes encode it.
fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let bits = |byte: u8, count: u32| u16::from(byte) & ((1 << count) - 1);
    Some(match *bytes {
        [] => return None,
        [a @ ..0x80, ..] => (a.into(), 1),
        [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => (bits(a, 5) << 6 | bits(b, 6), 2),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
            (bits(a, 4) << 12 | bits(b, 6) << 6 | bits(c, 6), 3)
        }
        _ => (REPLACEMENT_CHARACTER as u16, 1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_are_borrowed() {
        assert!(matches!(decode_utf8("java/lang/Größe".as_bytes()), Cow::Borrowed("java/lang/Größe")));
    }

    #[test]
    fn nul_and_surrogate_pairs_are_converted() {
        assert_eq!(decode_utf8(b"a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80"), "a\0é😀");
    }

    #[test]
    fn lone_surrogates_and_invalid_bytes_are_replaced() {
        assert_eq!(decode_utf8(b"\xed\xa0\xbdx\xffy\xc3"), "\u{fffd}x\u{fffd}y\u{fffd}");
    }
}
