//! Stores the marks of a stretch briefly, if few are set.

use crate::bulk::STRETCH;
use crate::error::Flaw;
use crate::format::wire::Cursor;

/// Appends a bit for each of `bytes`, and then those that are not 0.
pub fn put(bytes: &[u8], out: &mut Vec<u8>) {
    let (mut kept, mut count) = ([0; STRETCH / 8], 0);
    for bytes in bytes.chunks(8) {
        let (word, mut present) = (bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0);
        for bit in 0..8 {
            let byte = (word >> (8 * bit)) as u8;
            kept[count % kept.len()] = byte;
            count += usize::from(byte != 0);
            present |= u8::from(byte != 0) << bit;
        }
        out.push(present);
    }
    out.extend_from_slice(&kept[..count]);
}

/// Undoes [`put`].
pub fn take(from: &mut Cursor, bytes: &mut [u8]) -> Result<(), Flaw> {
    let present = from.take(bytes.len().div_ceil(8))?;
    let kept = from.take(present.iter().map(|bits| bits.count_ones() as usize).sum())?;
    let mut next = 0;
    for (place, byte) in bytes.iter_mut().enumerate() {
        let bit = present[place / 8] >> (place % 8) & 1;
        *byte = kept.get(next).unwrap_or(&0) * bit;
        next += usize::from(bit);
    }
    Ok(())
}
