//! The records of kept files. Each is wrapped in its length, so that later releases can add types and fields.

use super::wire::{Cursor, Put, step, take_step};
use crate::Kept;
use crate::error::Flaw;

const ANSWER: u64 = 0;
const BYTES: u64 = 1;

pub fn encode(kept: &Kept, out: &mut impl Put) {
    let mut fields = Vec::new();
    let bytes = match *kept {
        Kept::Answer { question, time, value, bytes } => {
            fields.put_number(ANSWER);
            fields.put_bytes(question);
            fields.put_number(time);
            fields.put_number(step(0, value as u64));
            bytes
        }
        Kept::Bytes { file, offset, bytes } => {
            fields.put_number(BYTES);
            fields.put_number(file);
            fields.put_number(offset);
            bytes
        }
    };
    out.put_bytes(fields);
    out.put_bytes(bytes);
}

/// The next record; `None` if its type is from a later release.
pub fn decode<'a>(from: &mut Cursor<'a>) -> Result<Option<Kept<'a>>, Flaw> {
    let (mut fields, bytes) = (Cursor(from.bytes()?), from.bytes()?);
    Ok(Some(match fields.number()? {
        ANSWER => Kept::Answer {
            question: fields.bytes()?,
            time: fields.number()?,
            value: take_step(0, fields.number()?) as i64,
            bytes,
        },
        BYTES => Kept::Bytes { file: fields.number()?, offset: fields.number()?, bytes },
        _ => return Ok(None),
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn records_read_back(question: Vec<u8>, bytes: Vec<u8>, time: u64, value: i64, file: u32) {
            let records = [
                Kept::Answer { question: &question, time, value, bytes: &bytes },
                Kept::Bytes { file, offset: time, bytes: &bytes },
            ];
            let mut encoded = Vec::new();
            records.iter().for_each(|record| encode(record, &mut encoded));
            let mut from = Cursor(&encoded);
            for record in records {
                prop_assert_eq!(decode(&mut from).unwrap(), Some(record));
            }
            prop_assert!(from.0.is_empty());
        }

        #[test]
        fn any_bytes_decode_or_are_refused(bytes in proptest::collection::vec(0u8..12, 0..40)) {
            let mut from = Cursor(&bytes);
            if decode(&mut from).is_ok() {
                prop_assert!(from.0.len() < bytes.len());
            }
        }
    }
}
