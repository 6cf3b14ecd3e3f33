//! Tests of the library and the command on histories made by hand. None needs a JVM.

mod damage;
mod digest;
mod exporting;
mod help;
mod launching;
mod memory;
mod monitors;
mod original;
mod page;
mod prediction;
mod program;
mod questions;
mod reading;
mod sandbox;
mod standard_input;
