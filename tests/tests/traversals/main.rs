//! `traversals`, on programs whose sources say what has to be found.

mod command;
mod planted;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use wiretap_tests::{Jdk, Outcome, Program, Sandbox, repository};

fn source_file(name: &str) -> PathBuf {
    repository().join("tests/programs/traversals").join(name)
}

/// With the names of variables, and for every JDK.
fn compile(file: &str) -> Result<Program> {
    let jdk = Jdk::primary();
    let mut javac = jdk.command(jdk.tool("javac"));
    javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-source", "8", "-target", "8", "-Xlint:-options"]);
    Program::compile_with(javac, &source_file(file), &[])
}

/// Runs `wiretap-tools traversals` with the words of `line`, and requires this status.
fn traversals(sandbox: &Sandbox, line: &str, status: i32) -> Result<Outcome> {
    let arguments = Vec::from_iter(["traversals"].into_iter().chain(line.split_whitespace()));
    sandbox.run(sandbox.tools(&arguments))?.with_status(status)
}

fn json(sandbox: &Sandbox, line: &str, status: i32) -> Result<Value> {
    Ok(serde_json::from_str(&traversals(sandbox, &format!("--json {line}"), status)?.stdout)?)
}
