//! What the analyses share in showing a finding: frames, source lines and SARIF.

pub mod drawing;
mod frame;
pub mod printable;
pub mod sarif;
mod sources;

pub use frame::Frame;
pub use sources::{SourceFile, SourcePath, Sources};
