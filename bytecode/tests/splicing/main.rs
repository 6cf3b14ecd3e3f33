//! Tests of whole classes: assembled here or found in jars, and judged by a real JVM where it matters.

mod assembler;
mod jvm;
mod probes;

mod construction;
mod limits;
mod malformed;
mod placement;
mod real_classes;
mod running;
