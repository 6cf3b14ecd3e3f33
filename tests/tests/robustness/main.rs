//! The agent in hard conditions. The programs are in `programs/robustness`.
//!
//! To save time, the JDKs and recorders take turns. `--ignored` runs the tests named `full`, which have them all.

mod churn;
mod debugger;
mod disks;
mod ids;
mod refusals;
mod settings;
mod suites;
mod verifier;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{Case, Jdk, Program, Recorder, Run, Sandbox, repository, suite};

const FAILED: i32 = 125;

fn main() -> Result<ExitCode> {
    let groups = [
        settings::trials(),
        debugger::trials(),
        refusals::trials(),
        disks::trials(),
        verifier::trials()?,
        suites::trials()?,
        ids::trials(),
        churn::trials(),
    ];
    suite::run(groups.into_iter().flatten().collect())
}

fn source(file: &str) -> PathBuf {
    repository().join("tests/programs/robustness").join(file)
}

/// The oldest JDK's classes run on all.
fn program(name: &str) -> Result<Program> {
    Case::load(&source(&format!("{name}.java")))?.compile(&Jdk::all()[0])
}

/// Compiles a C file of `programs/robustness` to a shared library in the sandbox.
fn library(sandbox: &Sandbox, name: &str) -> Result<PathBuf> {
    let (include, library) = (sandbox.jdk.tool("../include"), sandbox.path(format!("{name}.so")));
    let mut cc = sandbox.command("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-I"])
        .arg(&include)
        .arg("-I")
        .arg(include.join("linux"));
    cc.arg(source(&format!("{name}.c"))).arg("-o").arg(&library).succeed()?;
    Ok(library)
}

fn full_trial(name: &str, jdk: &Jdk, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    suite::trial(format!("full::{name}::{jdk}"), jdk, 8, test).with_ignored_flag(true)
}

/// A full test on each of `jdks`, and a quick one on the JDK and the two recorders whose turn it is in this row.
fn in_rotation(
    name: &str,
    row: usize,
    jdks: &[&'static Jdk],
    test: impl Fn(&'static Jdk, &[Recorder]) -> Result<()> + Clone + Send + 'static,
) -> Vec<Trial> {
    let full = jdks.iter().map(|&jdk| {
        let test = test.clone();
        full_trial(name, jdk, move || test(jdk, &Recorder::ALL))
    });
    let in_turn =
        |is_serial| Recorder::ALL.into_iter().filter(|it| it.is_serial() == is_serial).cycle().nth(row);
    let recorders: Vec<_> = [true, false].into_iter().filter_map(in_turn).collect();
    let quick = jdks.iter().cycle().nth(row).map(|&jdk| {
        let test = test.clone();
        suite::trial(format!("{name}::{jdk}"), jdk, 8, move || test(jdk, &recorders))
    });
    full.chain(quick).collect()
}

/// Which recorders fail says much about the cause, so all of them get their turn.
fn each(recorders: &[Recorder], check: impl Fn(Recorder) -> Result<()>) -> Result<()> {
    let failure = |&recorder| check(recorder).err().map(|error| format!("[{recorder}] {error:#}"));
    let failures: Vec<_> = recorders.iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
