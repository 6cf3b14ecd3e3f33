//! The event codec. Both sides guess each event from those before it, and a block holds where they guess wrong.
//!
//! Events go a stretch at a time through three stages, each with its own file:
//!
//! 1. `path` guesses each event's tag from the eight before it;
//! 2. `operands` turns objects, values and indexes into differences from what the same site had last;
//! 3. `changes` stores the differences that are not 0, most of them as repeats of a recent one.

mod changes;
mod decoder;
mod encoder;
mod operands;
mod path;
mod sparse;

pub use decoder::Decoder;
pub use encoder::Encoder;

use crate::bulk::STRETCH;

/// Room for the differences of a stretch: at most an object's, a value's and an index's for each event.
type Differences = [u64; 3 * STRETCH];

/// A table of zeros, which is too large to be built on the stack.
fn table<T: Copy + Default, const N: usize>() -> Box<[T; N]> {
    vec![T::default(); N].try_into().unwrap_or_else(|_| unreachable!("the length is right"))
}
