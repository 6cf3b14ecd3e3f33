//! The concurrency libraries of other JVM languages, on ordinary pools.

use anyhow::Result;
use wiretap_tests::{Sandbox, debian, source_file};

use crate::repetition;

pub fn kotlin(sandbox: &Sandbox) -> Result<()> {
    replays(sandbox, "kotlinc", "Coroutines.kt", &["kotlin-stdlib", "kotlinx-coroutines-core", "atomicfu"])
}

pub fn scala(sandbox: &Sandbox) -> Result<()> {
    replays(sandbox, "scalac", "Futures.scala", &["scala-library"])
}

fn replays(sandbox: &Sandbox, compiler: &str, file: &str, libraries: &[&str]) -> Result<()> {
    let program =
        debian::compile(&[compiler], &source_file("scenarios").join(file), &debian::jars(libraries))?;
    let recorded = sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    repetition::require_without_files(sandbox, &recorded).map(drop)
}
