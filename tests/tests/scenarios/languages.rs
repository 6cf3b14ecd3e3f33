//! The concurrency libraries of other JVM languages, on ordinary pools.

use std::process::Command;

use anyhow::Result;
use wiretap_tests::{Program, Sandbox};

use crate::{repetition, source_file};

pub fn kotlin(sandbox: &Sandbox) -> Result<()> {
    replays(sandbox, "kotlinc", "Coroutines.kt", &["kotlin-stdlib", "kotlinx-coroutines-core", "atomicfu"])
}

pub fn scala(sandbox: &Sandbox) -> Result<()> {
    replays(sandbox, "scalac", "Futures.scala", &["scala-library"])
}

fn replays(sandbox: &Sandbox, compiler: &str, file: &str, libraries: &[&str]) -> Result<()> {
    // Debian's compilers are made for Debian's default JDK, whichever one is being tested.
    let mut compiler = Command::new(compiler);
    compiler.env_remove("JAVA_HOME").arg("-J-XX:TieredStopAtLevel=1");
    let jars: Vec<_> = libraries.iter().map(|name| format!("/usr/share/java/{name}.jar")).collect();
    let program = Program::compile_with(compiler, &source_file(file), &jars)?;
    let recorded = sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    repetition::require_without_files(sandbox, &recorded).map(drop)
}
