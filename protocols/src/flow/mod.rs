//! Checks bytecode without running it, by abstract interpretation.
//!
//! A [`state`] is a frame and a heap in which each object stands for exactly one object of a run, so every
//! update is strong. Paths are kept apart until a [`bag`] fills up. What cannot be followed is
//! [surrendered](sharing) and listed, never guessed at.

mod arrays;
mod bag;
mod body;
mod calls;
mod canonical;
mod choices;
mod detached;
mod entry;
mod execute;
mod join;
mod library;
mod liveness;
mod machine;
mod memory;
mod models;
mod notes;
mod object;
mod program;
mod range;
mod relevance;
mod sharing;
mod state;
mod steps;
mod summaries;
mod types;
mod whole;

pub use library::check_library;
pub use whole::check_program;
