//! The original agent's histories, and its tool's ways of showing them.

mod check;
mod counter;
mod export;
mod haskell;
mod listing;
mod spelling;

pub use check::{Checker, Finding};
pub use counter::Counter;
pub use export::export;
pub use listing::{write_json, write_lockset};
pub use spelling::Spelling;
