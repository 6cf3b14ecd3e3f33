//! `wiretap-tools explore`. Every search has a seed, so none passes by luck.

mod cases;
mod command;
mod frameworks;

use std::fs;
use std::process::{Command, ExitCode};

use anyhow::Result;
use libtest_mimic::Trial;
use serde_json::Value;
use wiretap_tests::{Jdk, Program, Sandbox, repository, suite};

fn main() -> Result<ExitCode> {
    suite::run([cases::trials()?, command::trials(), frameworks::trials()].into_iter().flatten().collect())
}

fn trial(name: &str, test: impl FnOnce(&Sandbox) -> Result<()> + Send + 'static) -> Trial {
    let jdk = Jdk::primary();
    suite::trial(format!("{name}::{jdk}"), jdk, 8, move || test(&Sandbox::new(jdk)?))
}

/// Compiles `tests/projects/explored/<name>.java` against some of Debian's jars.
fn program(sandbox: &Sandbox, name: &str, jars: &[&str]) -> Result<Program> {
    let source = fs::read_to_string(repository().join(format!("tests/projects/explored/{name}.java")))?;
    let jars: Vec<_> = jars.iter().map(|jar| format!("/usr/share/java/{jar}.jar")).collect();
    Program::compile(sandbox.jdk, name, &source, &jars)
}

fn explore(sandbox: &Sandbox, options: &[&str], program: &Program) -> Command {
    let mut explore = sandbox.tools(&["explore", "--seed", "1"]);
    explore.args(options).arg("--").arg(sandbox.jdk.tool("java")).args(program.command_line());
    explore
}

/// The JSON that a search prints before it exits with `status`.
fn report(sandbox: &Sandbox, options: &[&str], program: &Program, status: i32) -> Result<Value> {
    let outcome =
        sandbox.run(explore(sandbox, &[options, &["--json"]].concat(), program))?.with_status(status)?;
    Ok(serde_json::from_str(&outcome.stdout)?)
}
