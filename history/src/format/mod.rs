//! The bytes of a history: a file for each part, with its encoder beside its decoder. Nothing here does I/O.

pub mod block;
pub mod checkpoint;
pub mod class;
pub mod events;
pub mod header;
pub mod index;
pub mod input;
pub mod journal;
pub mod kept;
pub mod note;
pub mod preamble;
pub mod schedule;
pub mod wire;
