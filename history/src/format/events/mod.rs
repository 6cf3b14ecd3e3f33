//! The event codec: what a block of events holds before lz4.
//!
//! Both sides keep a [`Model`](model::Model) that guesses each event from those before it in the block. An
//! event becomes one control byte, which says how wrong the guess was, and the corrections, which go to a
//! column for each part. Loops make each column repeat itself, and lz4 removes the repetition.

mod control;
mod decoder;
mod encoder;
mod model;

pub use decoder::Decoder;
pub use encoder::Encoder;

use crate::ThreadId;

/// A count of consecutive events of one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub thread: ThreadId,
    pub len: usize,
}

/// Corrections are written and read as whole words of this size, whatever their width.
const WORD: usize = 8;
