//! Shows a run: as one HTML page, and as a trace for Perfetto.

pub mod frames;
mod state;

pub use state::State;
