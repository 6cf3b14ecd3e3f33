//! A journal's payload: a state word, then a body. That is the count of the stream's blocks, and the records that
//! are not yet in one.
//!
//! The writer changes the state with one store, after whatever it describes is in the file. So a process that
//! is killed leaves the old state or the new, and either is true.

use super::block::Label;
use super::wire::Cursor;
use crate::error::Flaw;

/// Where the records start in a body.
pub const FIRST_RECORD: usize = size_of::<u32>();

/// Which of a journal's bytes count. The default is that none do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// How long the body is.
    pub len: u32,
    /// The body's checksum.
    pub checksum: u32,
}

impl State {
    pub const SIZE: usize = 8;

    #[inline]
    pub fn encode(self) -> [u8; Self::SIZE] {
        (u64::from(self.checksum) << 32 | u64::from(self.len)).to_le_bytes()
    }
}

/// The records of a journal that follow the first `blocks` blocks of its stream.
///
/// There are none if the journal expects fewer blocks, since its records are in the last of them, or if it
/// expects more, since its records would follow a gap.
pub fn tail<'a>(label: &Label, payload: &'a [u8], blocks: u32) -> Result<&'a [u8], Flaw> {
    let mut from = Cursor(payload);
    let (len, second_word) = (u32::from_le_bytes(from.array()?), u32::from_le_bytes(from.array()?));
    let body = from.0.get(..len as usize).ok_or(Flaw::Damaged("a journal overflows"))?;
    let records = match label.is_checked {
        // Up to 0.3.0, the count of blocks stood in the checksum's place.
        false => (second_word == blocks).then_some(body),
        true if second_word == crc32fast::hash(body) => body.strip_prefix(&blocks.to_le_bytes()),
        true => return Err(Flaw::Damaged("a journal's checksum is wrong")),
    };
    Ok(records.unwrap_or_default())
}
