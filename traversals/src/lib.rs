//! Finds traversals of data structures, and the redundant ones. `docs/traversals.md` is the manual.
//!
//! The method is Travioli's (Padhye and Sen, ICSE 2017). [`travioli`] applies it as published to that tool's
//! JavaScript traces. [`jvm`] adapts it to histories, whose deep stacks and library collections call for a
//! detector that looks at each read once. Both give an [`Analysis`], from which all output is made.

mod analysis;
mod contexts;
pub mod files;
mod findings;
mod graph;
mod growth;
pub mod jvm;
mod recursion;
pub mod travioli;

pub use analysis::{Analysis, Cost, Location, Place, Point};
pub use findings::{Finding, Findings, Listing};
pub use growth::Growth;
