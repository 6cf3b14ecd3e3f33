//! Compiles the Java shim, which the agent embeds.

#[path = "../java-shim/javac.rs"]
mod javac;

use std::fs;
use std::path::Path;

fn main() {
    let sources = Path::new("../java-shim/src");
    let list = |package| fs::read_dir(sources.join(package)).expect("the shim's sources");
    let shim = ["java/lang", "java/lang/ref"].into_iter().flat_map(list);
    javac::compile(
        sources,
        shim.map(|entry| entry.expect("a source file").path()).filter(|path| path.is_file()),
    );
}
