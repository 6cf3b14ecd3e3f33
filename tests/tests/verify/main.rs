//! `verify` and its sister commands, with real solvers and real JVMs.

mod cases;
mod commands;
mod evidence;
mod generated;
mod generator;
mod solvers;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;
use wiretap_tests::{Run, Sandbox, repository};

const DEBIAN_SOLVERS: [&str; 3] = ["z3", "cvc5", "cvc4"];

/// The path of something among the test programs.
fn program(name: &str) -> String {
    repository().join("tests/cases/verify").join(name).to_string_lossy().into()
}

/// The report of `verify`, whose exit status must agree with it.
fn verify(sandbox: &Sandbox, arguments: &[&str]) -> Result<Value> {
    let outcome = sandbox.tools(&["verify", "--json"]).args(arguments).run()?;
    let report = outcome.json()?;
    let status = ["true", "false", "", "unknown"].iter().position(|verdict| report["verdict"] == *verdict);
    ensure!(status == Some(outcome.status as usize), "exit {} with {report}", outcome.status);
    Ok(report)
}

fn require(sandbox: &Sandbox, verdict: &str, arguments: &[&str]) -> Result<Value> {
    let report = verify(sandbox, arguments)?;
    ensure!(report["verdict"] == verdict, "{arguments:?} should be {verdict}: {report}");
    Ok(report)
}

/// Compiles named sources, and the `Verifier` that reads the property `nondet`, into `classes`.
fn compile(sandbox: &Sandbox, sources: &[(String, String)]) -> Result<()> {
    let mut files = vec![PathBuf::from(program("Verifier.java"))];
    for (name, source) in sources {
        fs::write(files.push_mut(sandbox.path(format!("{name}.java"))), source)?;
    }
    fs::create_dir_all(sandbox.path("classes"))?;
    let mut javac = sandbox.jdk.javac();
    javac.current_dir(sandbox.root());
    javac.args(["-cp", "classes:/usr/share/java/junit4.jar", "-d", "classes"]).args(files).succeed().map(drop)
}
