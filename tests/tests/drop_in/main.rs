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
use wiretap_tests::{Case, Jdk, Product, Program, Sandbox, repository};

const REACHABLE_METHODS: &str = "-Dwiretap.recorder=ReachableMethods";
const GREETER_MAIN: &str = "Greeter.main:([Ljava/lang/String;)V";
const FAILED: i32 = 125;

fn source(name: &str) -> PathBuf {
    repository().join("tests/programs").join(name)
}

/// Compiles `programs/<name>.java`, and makes an empty folder to run it in.
fn set_up(jdk: &'static Jdk, name: &str) -> Result<(Sandbox<'static>, Program)> {
    Ok((Sandbox::new(jdk)?, Case::load(&source(&format!("{name}.java")))?.compile(jdk)?))
}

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

/// `cc` with the JDK's headers, for a file in `programs/drop_in`.
fn c_compiler(sandbox: &Sandbox, file: &str) -> Command {
    let include = sandbox.jdk.tool("../include");
    let mut cc = sandbox.command("cc");
    cc.args(["-O2", "-Wall", "-Werror", "-I"]).arg(&include).arg("-I").arg(include.join("linux"));
    cc.arg(source(&format!("drop_in/{file}")));
    cc
}
