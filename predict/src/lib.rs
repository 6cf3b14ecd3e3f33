//! Predicts races and deadlocks from one run.

mod trace;

pub use trace::{Action, Location, Step, Thread, Trace};
