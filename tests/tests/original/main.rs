//! `format=original` and `loggingdepth` on a real JVM.

mod depth;
mod endings;
mod layout;

use anyhow::Result;
use wiretap_tests::{Case, Jdk, Outcome, Program, Run, Sandbox, repository};

const ORIGINAL: &str = "recorder=BinaryHistoryLogger,format=original";

/// Compiles `programs/original/<name>.java`, and makes an empty folder to run it in.
fn set_up(name: &str) -> Result<(Sandbox<'static>, Program)> {
    let case = Case::load(&repository().join(format!("tests/programs/original/{name}.java")))?;
    Ok((Sandbox::new(Jdk::primary())?, case.compile(Jdk::primary())?))
}

/// Runs `wiretap-tools` with the arguments in `line`, which must succeed.
fn tools(sandbox: &Sandbox, line: &str) -> Result<Outcome> {
    sandbox.tools(&line.split(' ').collect::<Vec<_>>()).succeed()
}
