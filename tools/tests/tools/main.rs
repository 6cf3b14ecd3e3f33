//! Tests of the library and the command on histories made by hand. None needs a JVM.

mod digest;
mod launching;
mod memory;
mod monitors;
mod program;
mod reading;
mod sandbox;
