//! Compiles part of the shim for a build script.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Compiles `files`, which are under `sources`, for Java 8 into Cargo's output folder.
pub fn compile(sources: &Path, files: impl IntoIterator<Item = PathBuf>) {
    println!("cargo::rerun-if-changed={}", sources.display());

    let javac = env::var_os("JAVA_HOME").map_or("javac".into(), |home| Path::new(&home).join("bin/javac"));
    let version = Command::new(&javac).arg("-version").output().unwrap_or_else(|error| {
        panic!("building Wiretap needs a JDK, but {} did not start: {error}", javac.display())
    });
    // JDK 8 has no --release, and prints its version on stderr.
    let target: &[&str] =
        if version.stderr.windows(8).any(|text| text == b"javac 1.") { &[] } else { &["--release", "8"] };

    let status = Command::new(&javac)
        .args(target)
        .args(["-Xlint:all,-options", "-Werror", "-g:none", "-encoding", "UTF-8", "-sourcepath"])
        .arg(sources)
        .arg("-d")
        .arg(PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR")))
        .args(files)
        .status()
        .expect("javac started a moment ago");
    assert!(status.success(), "the shim does not compile");
}
