//! Following values through the stack and the locals, without running anything.
//!
//! One [`machine`] moves the values. [`construction`] runs it on objects that await their constructors, and
//! [`types`] on the verifier's types.

pub(crate) mod construction;
pub(crate) mod effect;
pub(crate) mod machine;
pub(crate) mod types;
