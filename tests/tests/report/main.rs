//! The page in a real browser, the trace for Perfetto, and questions about a real run.

mod browser;
mod page;
mod perfetto;
mod questions;

use std::fs;

use anyhow::{Context, Result};
use wiretap_tests::{Case, Jdk, Program, Run, Sandbox, repository};

const DINERS: &str = "tests/programs/report/Diners.java";
/// The name of one of its threads, and the message of that thread's exception.
const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

fn program(file: &str) -> Result<Program> {
    Case::load(&repository().join(file))?.compile(Jdk::primary())
}

/// A folder with a recording that was killed in its deadlock, and with the program's source.
fn deadlocked() -> Result<Sandbox<'static>> {
    let sandbox = Sandbox::new(Jdk::primary())?;
    let jvm = sandbox.traced("", &program(DINERS)?).start()?;
    jvm.await_output("ready\n")?;
    jvm.kill()?;
    fs::copy(repository().join(DINERS), sandbox.path("Diners.java"))?;
    Ok(sandbox)
}

/// The number of the line whose comment starts with `label`.
fn line_that(label: &str) -> Result<usize> {
    let source = fs::read_to_string(repository().join(DINERS))?;
    Ok(1 + source.lines().position(|line| line.contains(&format!(" // {label}"))).context("no such line")?)
}
