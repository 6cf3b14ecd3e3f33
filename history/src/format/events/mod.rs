//! The event codec: what a block of events holds before lz4.
//!
//! Each event becomes a two-byte code from the block's dictionary, which is all that a *bare* event needs: a
//! point, call, return, exit or branch. A *wide* event also has the steps from the index, object and value that
//! its code had last, each in a column of its own. Loops make every column repeat, and lz4 removes that.
//!
//! Which events are wide is too irregular for the processor to predict. So both sides take a few hundred events
//! at a time, in two passes without such a branch: one for all the codes, and one for the wide events' steps.

mod decoder;
mod dictionary;
mod encoder;
mod widths;

pub use decoder::Decoder;
pub use encoder::Encoder;

use crate::ThreadId;

/// A count of consecutive events of one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub thread: ThreadId,
    pub len: usize,
}

/// The most events in a pass, so that a `u8` can name each.
const PASS: usize = 256;
/// Steps are written and read as whole words of this size, whatever their width.
const WORD: usize = 8;
/// The most bytes that a pass takes in a column of steps.
const PASS_BYTES: usize = PASS * WORD;

/// A pass's part of such a column. A word fits at any offset below [`PASS_BYTES`], which spares bounds checks.
type Room = [u8; PASS_BYTES + WORD];

/// The last index, object and value of a code.
type Parts = [u64; 3];

/// The places in a pass of its wide events.
type Places = [u8; PASS];
