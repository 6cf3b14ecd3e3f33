//! Checks bytecode without running it, by abstract interpretation.
//!
//! A [`state`] is a frame and a heap in which each object stands for exactly one object of a run, so every
//! update is strong. Only a [folded](folds) container holds objects that stand for many. Paths are kept apart until a [`bag`] fills up. What cannot be followed is
//! [surrendered](sharing) and listed. If a limit is the cause, it joins the [`pools`], which take weak updates.

mod arrays;
mod bag;
mod body;
mod calls;
mod canonical;
mod choices;
mod detached;
mod dynamic;
mod entry;
mod execute;
mod folding;
mod folds;
mod join;
mod library;
mod liveness;
mod machine;
mod memory;
mod models;
mod notes;
mod object;
mod pools;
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
