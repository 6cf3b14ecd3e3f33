//! Tests as CI runs them: under build tools and test frameworks, repeatedly, and with a time limit.

mod build_tools;
mod manual;
mod marks;
mod repeating;
mod stopping;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use wiretap_tests::{Program, Run, Sandbox, files_under};

/// `wiretap-tools record` of a shell script, in which `"$@"` starts the program.
fn record_script(sandbox: &Sandbox, options: &[&str], script: &str, program: &Program) -> Command {
    let mut record = sandbox.tools(&["record"]);
    record.args(options).args(["--", "sh", "-c", script, "sh"]);
    record.arg(sandbox.jdk.tool("java")).args(program.command_line());
    record
}

/// Every history in the sandbox.
fn histories(sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
    let mut files = files_under(sandbox.root())?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "hist"));
    Ok(files)
}

/// What `info` says about the sandbox's only history.
fn info(sandbox: &Sandbox) -> Result<Value> {
    let histories = histories(sandbox)?;
    assert_eq!(histories.len(), 1, "{histories:?}");
    sandbox.tools(&["info", "--json"]).arg(&histories[0]).succeed()?.json()
}

/// A line for each test in `info`, sorted, with its outcome and any exception.
fn outcomes(info: &Value) -> Vec<String> {
    let line = |test: &Value| {
        let exception = &test["exception"];
        let parts = [&test["name"], &test["outcome"], &exception["class"], &exception["message"]];
        parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = info["tests"].as_array().expect("a list of tests").iter().map(line).collect();
    lines.sort();
    lines
}

/// Gives a shell the first replay command that `record` printed.
fn printed_replay(sandbox: &Sandbox, stderr: &str) -> Command {
    let command = stderr.lines().find_map(|line| line.split_once("replay: wiretap-tools "));
    let (_, arguments) = command.unwrap_or_else(|| panic!("no replay command in:\n{stderr}"));
    let mut shell = sandbox.command("sh");
    shell.arg("-c").arg(format!("\"$0\" {arguments}")).arg(&sandbox.product.tools);
    shell
}
