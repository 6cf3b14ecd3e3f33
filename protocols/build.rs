//! Compiles the Java classes that stand in for parts of the JDK.

#[path = "../java-shim/javac.rs"]
mod javac;

use std::path::Path;

fn main() {
    let sources = Path::new("../java-shim/protocols");
    let file = |name| sources.join(format!("wiretap/standins/{name}.java"));
    javac::compile(sources, ["Gathering", "Operations", "Pipe"].map(file));
}
