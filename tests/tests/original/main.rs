//! `format=original` and `loggingdepth` on a real JVM.

mod depth;
mod endings;
mod layout;

use anyhow::Result;
use wiretap_tests::{Jdk, Program, Sandbox};

const ORIGINAL: &str = "recorder=BinaryHistoryLogger,format=original";

/// Compiles `programs/original/<name>.java`, and makes an empty folder to run it in.
fn set_up(name: &str) -> Result<(Sandbox<'static>, Program)> {
    Sandbox::with_program(Jdk::primary(), &format!("original/{name}"))
}
