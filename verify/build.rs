//! Compiles the Java classes that replay a counterexample.

#[path = "../java-shim/javac.rs"]
mod javac;

use std::path::Path;

fn main() {
    let sources = Path::new("../java-shim/verify");
    javac::compile(sources, [sources.join("org/sosy_lab/sv_benchmarks/Verifier.java")]);
}
