//! A journal's payload: a state word, then the records that are not yet in a block.
//!
//! The writer changes the state with one store, after whatever it describes is in the file. So a process that
//! is killed leaves the old state or the new, and either is true.

use super::wire::Cursor;
use crate::error::Flaw;

/// Which of a journal's bytes count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// How many bytes of whole records there are.
    pub len: u32,
    /// How many blocks of the stream come before those records.
    pub blocks_before: u32,
}

impl State {
    pub const SIZE: usize = 8;

    #[inline]
    pub fn encode(self) -> [u8; Self::SIZE] {
        (u64::from(self.blocks_before) << 32 | u64::from(self.len)).to_le_bytes()
    }
}

/// The records of a journal that follow the first `blocks` blocks of its stream.
///
/// There are none if the journal expects fewer blocks, since its records are in the last of them, or if it
/// expects more, since its records would follow a gap.
pub fn tail(payload: &[u8], blocks: u32) -> Result<&[u8], Flaw> {
    let mut from = Cursor(payload);
    let mut word = || from.array().map(u32::from_le_bytes);
    let state = State { len: word()?, blocks_before: word()? };
    let records = from.0.get(..state.len as usize).ok_or(Flaw::Damaged("a journal overflows"))?;
    Ok(if state.blocks_before == blocks { records } else { &[] })
}
