//! Wiretap in the original's place: `-javaagent:wiretap.jar`, the original's files, and the call edges it lacked.

mod cache;
mod edge_oracle;
mod forks;
mod launching;
mod original_files;
mod other_agents;
mod paths;
mod places;
mod refusals;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use wiretap_tests::{Product, Program, Sandbox};

const REACHABLE_METHODS: &str = "-Dwiretap.recorder=ReachableMethods";
const GREETER_MAIN: &str = "Greeter.main:([Ljava/lang/String;)V";

fn jar_flag() -> Result<String> {
    Ok(format!("-javaagent:{}", Product::current_jar()?.display()))
}

/// A command whose JVMs unpack the agent beside the build, and leave the user's cache alone.
fn command(sandbox: &Sandbox, program: impl Into<PathBuf>) -> Command {
    let mut command = sandbox.command(program.into());
    command.env("XDG_CACHE_HOME", sandbox.product.agent.with_file_name("test-cache"));
    command
}

/// `java` with these options before the program's own.
fn java(sandbox: &Sandbox, options: &[&str], program: &Program) -> Command {
    let mut java = command(sandbox, sandbox.jdk.tool("java"));
    java.args(options).args(program.command_line());
    java
}

/// The `reachable.txt` of each JVM that wrote to a sub-folder of its own.
fn reachable_by_jvm(sandbox: &Sandbox) -> Result<Vec<Vec<String>>> {
    let folders = std::fs::read_dir(sandbox.path("_wiretap"))?.flatten().map(|entry| entry.path());
    folders.filter(|path| path.is_dir()).map(|folder| sandbox.lines(folder.join("reachable.txt"))).collect()
}
