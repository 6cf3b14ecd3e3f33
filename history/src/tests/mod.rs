//! Tests of whole files. They live inside the crate to make journals small and to forge blocks.

mod crashes;
mod damage;
mod evolution;
mod round_trip;
mod run;
mod seeking;
mod stored;
mod strategies;

pub use strategies::seeded;
