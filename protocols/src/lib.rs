//! Checks that objects are called in the order that their class's protocol allows.
//!
//! A [`Catalogue`] knows each class's [`Automaton`]. [`flow`] runs the automata over bytecode and [`run`] over
//! a history, and both give a [`Report`].

#![forbid(unsafe_code)]

pub mod flow;
pub mod run;

mod catalogue;
mod language;
mod ready;
mod report;
mod text;

pub use catalogue::{Catalogue, Protocol, Search};
pub use language::{Automaton, Malformed, Next, StateId};
pub use report::{Coverage, Report, Unchecked, Violation, ViolationKind};

/// The stack that a thread needs for the checks, which recurse as the program does.
pub const STACK_SIZE: usize = 256 << 20;
