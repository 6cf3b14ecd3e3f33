//! `wiretap-tools explore`. Every search has a seed, so none passes by luck.

mod cases;
mod command;
mod frameworks;

use std::process::{Command, ExitCode};

use anyhow::Result;
use libtest_mimic::Trial;
use serde_json::Value;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{Jdk, Program, Sandbox, suite};

fn main() -> Result<ExitCode> {
    suite::run([cases::trials()?, command::trials(), frameworks::trials()].into_iter().flatten().collect())
}

fn trial(name: &str, test: impl FnOnce(&Sandbox) -> Result<()> + Send + 'static) -> Trial {
    sandboxed(name, Jdk::primary(), test)
}

fn explore(sandbox: &Sandbox, options: &[&str], program: &Program) -> Command {
    sandbox.launch("explore", &[&["--seed", "1"], options].concat(), program)
}

/// The JSON that a search prints before it exits with `status`.
fn report(sandbox: &Sandbox, options: &[&str], program: &Program, status: i32) -> Result<Value> {
    sandbox.run(explore(sandbox, &[options, &["--json"]].concat(), program))?.with_status(status)?.json()
}
