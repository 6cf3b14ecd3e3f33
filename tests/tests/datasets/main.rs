//! `collect`, `export`, `merge` and `diff`, and the real consumers of what they write.

mod collecting;
mod comparing;
mod exporting;
mod scheduling;
mod stopping;

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use wiretap_tests::{Jdk, Program, Run, Sandbox, cache_dir};

const MAIN: &str = "Shapes.main:([Ljava/lang/String;)V";

fn program(name: &str) -> Result<Program> {
    Program::named(Jdk::primary(), &format!("datasets/{name}"))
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

/// The rows that DuckDB gives for a query, with `|` between their cells.
fn query(folder: &Path, sql: &str) -> Result<Vec<String>> {
    let installed = Some(cache_dir().join("wiretap-duckdb/bin/duckdb")).filter(|path| path.exists());
    let mut duckdb = Command::new(installed.unwrap_or("duckdb".into()));
    duckdb.current_dir(folder).args(["-init", "/dev/null", "-batch", "-list", "-noheader", "-c", sql]);
    Ok(duckdb.succeed()?.stdout.lines().map(Into::into).collect())
}
