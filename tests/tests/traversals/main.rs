//! `traversals`, on programs whose sources say what has to be found.

mod command;
mod planted;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use wiretap_tests::{Jdk, Outcome, Program, Sandbox};

fn own_file(name: &str) -> PathBuf {
    wiretap_tests::source_file("traversals").join(name)
}

/// With the names of variables, and for every JDK.
fn compile(file: &str) -> Result<Program> {
    let mut javac = Jdk::primary().javac();
    javac.args(["-g", "-source", "8", "-target", "8", "-Xlint:-options"]);
    Program::compile_with(javac, &own_file(file), &[])
}

/// Runs `wiretap-tools traversals` with the words of `line`, and requires this status.
fn traversals(sandbox: &Sandbox, line: &str, status: i32) -> Result<Outcome> {
    sandbox.run_tools(&format!("traversals {line}"), status)
}

fn json(sandbox: &Sandbox, line: &str, status: i32) -> Result<Value> {
    traversals(sandbox, &format!("--json {line}"), status)?.json()
}
