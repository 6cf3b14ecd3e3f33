//! `collect`, `export`, `merge` and `diff`, and the real consumers of what they write.

mod collecting;
mod comparing;
mod exporting;
mod scheduling;
mod stopping;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use serde_json::Value;
use wiretap_tests::{Jdk, Outcome, Program, Run, Sandbox, repository};

const MAIN: &str = "Shapes.main:([Ljava/lang/String;)V";

fn sandbox() -> Result<Sandbox<'static>> {
    Sandbox::new(Jdk::primary())
}

fn program(name: &str) -> Result<Program> {
    let source = fs::read_to_string(repository().join(format!("tests/programs/datasets/{name}.java")))?;
    Program::compile(Jdk::primary(), name, &source, &[])
}

/// Runs Shapes under every recorder of ground truth.
fn trace_shapes(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> Result<()> {
    let options = format!("recorder=ReachableMethods+CallGraph+PointsTo,pointsto=facts,outfolder={folder}");
    sandbox.traced(&options, &program("Shapes")?.with_arguments(arguments)).succeed().map(drop)
}

/// A manifest's table. JSON's strings and lists are also TOML's.
fn table(name: &str, program: &Program, more: &str) -> String {
    format!(
        "[[program]]\nname = {}\nargs = {}\n{more}\n",
        Value::from(name),
        Value::from(program.command_line())
    )
}

/// Runs `wiretap-tools` with the words of `line`, and requires this status.
fn tools(sandbox: &Sandbox, line: &str, status: i32) -> Result<Outcome> {
    sandbox.run(sandbox.tools(&Vec::from_iter(line.split(' '))))?.with_status(status)
}

/// The rows that DuckDB gives for a query, with `|` between their cells.
fn query(folder: &Path, sql: &str) -> Result<Vec<String>> {
    let cache =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let installed = cache.map(|cache| cache.join("wiretap-duckdb/bin/duckdb")).filter(|path| path.exists());
    let mut duckdb = Command::new(installed.unwrap_or("duckdb".into()));
    duckdb.current_dir(folder).args(["-init", "/dev/null", "-batch", "-list", "-noheader", "-c", sql]);
    Ok(duckdb.succeed()?.stdout.lines().map(Into::into).collect())
}
