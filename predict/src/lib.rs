//! Predicts races and deadlocks from one run.

mod action;
mod deadlocks;
pub mod formats;
pub mod jvm;
mod locks;
mod order;
mod races;
pub mod report;
mod survey;
#[cfg(test)]
mod tests;
mod trace;
mod walk;
mod witness;

pub use deadlocks::{Cycle, Deadlock, Deadlocks, Waiter, deadlocks};
pub use races::{Limits, Prover, Race, Races, races};
pub use trace::{Action, Location, Step, Thread, Trace};
pub use walk::{MOST_STEPS, MOST_THREADS, TooLarge};
pub use witness::{Held, Sighting, Turn, Witness};
