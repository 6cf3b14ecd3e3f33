//! Compiles the Java shim, which the agent embeds.

#[path = "../java-shim/javac.rs"]
mod javac;

use std::path::Path;
use std::{env, fs};

fn main() {
    // With the unwinder linked in, the library needs no other than the C library.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    let sources = Path::new("../java-shim/src");
    let list = |package| fs::read_dir(sources.join(package)).expect("the shim's sources");
    let shim = ["java/lang", "java/lang/ref"].into_iter().flat_map(list);
    javac::compile(
        sources,
        shim.map(|entry| entry.expect("a source file").path()).filter(|path| path.is_file()),
    );
}
