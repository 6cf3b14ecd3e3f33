//! The page in a real browser, the trace for Perfetto, and questions about a real run.

mod browser;
mod page;
mod perfetto;
mod questions;

use std::fs;

use anyhow::Result;
use wiretap_tests::{Jdk, Run, Sandbox, source_file};

const DINERS: &str = "report/Diners";
/// The name of one of its threads, and the message of that thread's exception.
const MARKUP: &str = "</script><img src=x onerror=alert(1)>";

/// A folder with a recording that was killed in its deadlock, and with the program's source.
fn deadlocked() -> Result<Sandbox<'static>> {
    let (sandbox, diners) = Sandbox::with_program(Jdk::primary(), DINERS)?;
    let jvm = sandbox.traced("", &diners).start()?;
    jvm.await_output("ready\n")?;
    jvm.kill()?;
    fs::copy(source_file(&format!("{DINERS}.java")), sandbox.path("Diners.java"))?;
    Ok(sandbox)
}
