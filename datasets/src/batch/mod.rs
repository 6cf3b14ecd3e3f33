//! What a collection keeps between runs of `collect`: each program's results, and what they depend on.

mod class_path;
mod digest;
mod shard;
mod store;

pub use digest::{Digests, java_version};
pub use shard::Shard;
pub use store::{Record, Slot, Store};
