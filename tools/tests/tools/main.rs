//! Tests of the library and the command on histories made by hand. None needs a JVM.

mod digest;
mod exporting;
mod launching;
mod memory;
mod monitors;
mod original;
mod program;
mod reading;
mod sandbox;
mod standard_input;
