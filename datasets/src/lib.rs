//! Ground truth as tables: what runs found, and the ways to collect, keep, export and compare it.

pub mod batch;
pub mod comparison;
pub mod corpus;
pub mod dataset;
pub mod export;
pub mod graph;
mod member;
pub mod output;
mod run;
pub mod text;

pub use run::Run;

/// Property tests try the same cases in every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() }
}
