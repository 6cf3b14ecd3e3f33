//! Reads the traces of other tools: RAPID's STD and RapidBin, and the original agent's histories.

mod names;
mod original;
mod rapid;
mod rapid_bin;
mod spool;
mod std_text;
mod tidy;

pub use original::OriginalRun;
pub use rapid::{RapidFormat, RapidRun};
