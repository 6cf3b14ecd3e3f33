//! The same mistake in Kotlin and in Scala, with the annotations of `wiretap.jar`.

use anyhow::Result;
use wiretap_tests::{Product, Sandbox, debian};

use crate::{case, marked, marks_in, protocols, require_marks};

#[test]
#[ignore = "the compiler is slow"]
fn kotlin() -> Result<()> {
    is_caught("kotlinc", "Greeting.kt", "kotlin-stdlib")
}

#[test]
#[ignore = "the compiler is slow"]
fn scala() -> Result<()> {
    is_caught("scalac", "Greeting.scala", "scala-library")
}

fn is_caught(compiler: &str, file: &str, library: &str) -> Result<()> {
    let mut jars = debian::jars(&[library]);
    jars.push(Product::current_jar()?.display().to_string());
    let (file, sandbox) = (case("languages").join(file), Sandbox::primary()?);
    let program = debian::compile(&[compiler], &file, &jars)?;
    sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    let class_path = format!("{}:{}", program.classes().display(), jars[0]);
    for mode in [&["--class-path", &class_path, "Greeting"][..], &["--history", "_wiretap"]] {
        let outcome = protocols(&sandbox, &[mode, &["--json"]].concat())?.with_status(1)?;
        require_marks(&marks_in(&outcome)?, &marked(&file, false)?);
    }
    Ok(())
}
