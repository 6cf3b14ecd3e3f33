//! Code at a method's start that one byte switches off, even while the method runs.
//!
//! It stands behind `iconst_0; ifne`. With `iconst_1` there, an interpreter jumps over it and a compiler drops it.
//! Either way the code stays well-formed, also for a thread that is in the middle of it.

use crate::op::{ICONST_0, ICONST_1, IFNE, NOP};

/// The first byte of a latch whose code runs.
pub const OPEN: u8 = ICONST_0;
/// The first byte of a latch whose code is skipped.
pub const SHUT: u8 = ICONST_1;

/// How many bytes a latch adds to its code.
pub const LENGTH: usize = 5;

/// The first bytes of an open latch whose code ends at this offset.
pub fn head(end: u16) -> [u8; 4] {
    let [high, low] = end.wrapping_sub(1).to_be_bytes();
    [OPEN, IFNE, high, low]
}

/// `code` behind a latch. The jump lands on the last byte, whose frame then meets none of the method's own.
pub(super) fn around(code: &[u8]) -> Vec<u8> {
    [&head((code.len() + LENGTH - 1) as u16), code, &[NOP]].concat()
}
