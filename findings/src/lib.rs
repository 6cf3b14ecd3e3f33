//! What the analyses share in showing a finding: frames, threads' names, source lines and SARIF.

pub mod drawing;
mod frame;
pub mod frames;
pub mod printable;
pub mod sarif;
mod sources;
mod threads;

pub use frame::Frame;
pub use sources::{SourceFile, SourcePath, Sources};
pub use threads::ThreadNames;
