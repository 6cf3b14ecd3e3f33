//! `wiretap-tools protocols`, on bytecode and on recorded runs.

mod cases;
mod command;
mod generated;
mod generator;
mod languages;
mod library;
mod sweeps;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use wiretap_tests::{Outcome, Run, Sandbox, files_under, repository};

/// A file, a line, and `illegal-call`, `unfinished` or `unchecked`.
type Marks = BTreeSet<(String, u64, String)>;

fn case(path: &str) -> PathBuf {
    repository().join("tests/cases/protocols").join(path)
}

/// A sandbox in whose folder `classes` the sources are compiled, with the annotations.
fn compiled(sources: &[PathBuf]) -> Result<Sandbox<'static>> {
    let sandbox = Sandbox::primary()?;
    fs::create_dir(sandbox.path("classes"))?;
    let annotations = files_under(&repository().join("java-shim/launcher/wiretap/annotations"))?;
    sandbox.jdk.javac().arg("-d").arg(sandbox.path("classes")).args(sources).args(annotations).succeed()?;
    Ok(sandbox)
}

fn protocols(sandbox: &Sandbox, arguments: &[&str]) -> Result<Outcome> {
    sandbox.tools(&["protocols"]).args(arguments).env("HOME", sandbox.root()).run()
}

/// Checks the folder `classes`, and requires the exit status that goes with what is found.
fn check(sandbox: &Sandbox, arguments: &[&str]) -> Result<Marks> {
    let outcome = protocols(sandbox, &[&["--json", "--class-path", "classes"], arguments].concat())?;
    let marks = marks_in(&outcome)?;
    let status = marks.iter().map(|(_, _, kind)| if kind == "unchecked" { 3 } else { 1 }).min();
    outcome.with_status(status.unwrap_or(0)).map(|_| marks)
}

fn marks_in(outcome: &Outcome) -> Result<Marks> {
    let mark = |place: &Value, kind: &Value| {
        let (file, line) = (place["file"].as_str().unwrap_or_default(), place["line"].as_u64().unwrap_or(0));
        (file.to_owned(), line, kind.as_str().unwrap_or("unchecked").to_owned())
    };
    let list = |key| outcome.json_member(key)?.as_array().cloned().context("not a list");
    let mut marks: Marks = list("violations")?.iter().map(|it| mark(it, &it["kind"])).collect();
    marks.extend(list("unchecked")?.iter().map(|it| mark(&it["at"], &Value::Null)));
    Ok(marks)
}

/// What the comments at the ends of a file's lines say is reported there, statically or in a run.
fn marked(file: &Path, is_static: bool) -> Result<Marks> {
    let name = file.file_name().context("no name")?.to_string_lossy();
    let mut marks = Marks::new();
    for (line, number) in fs::read_to_string(file)?.lines().zip(1..) {
        let comment = line.rsplit_once(" // ").map_or("", |(_, comment)| comment);
        for mark in comment.split(", ") {
            let kind = mark.strip_prefix("static ").filter(|_| is_static).unwrap_or(mark);
            if matches!(kind, "illegal-call" | "unfinished") || is_static && kind == "unchecked" {
                marks.insert((name.to_string(), number, kind.into()));
            }
        }
    }
    Ok(marks)
}

fn require_marks(found: &Marks, expected: &Marks) {
    let (extra, missing): (Vec<_>, Vec<_>) =
        (found.difference(expected).collect(), expected.difference(found).collect());
    assert!(extra.is_empty() && missing.is_empty(), "not expected: {extra:?}\nnot found: {missing:?}");
}

/// Records a run of the folder `classes` into `_wiretap`, with the events that a check needs.
fn record(sandbox: &Sandbox, command: &[&str]) -> Result<Outcome> {
    let agent = sandbox.product.agent_flag("recorder=BinaryHistoryLogger,detail=results");
    sandbox
        .command(sandbox.jdk.tool("java"))
        .args([&agent, "-XX:TieredStopAtLevel=1", "-cp", "classes"])
        .args(command)
        .run()
}
