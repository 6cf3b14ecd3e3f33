//! Gives each run other input, so that a replay cannot succeed by finding the world as it was.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use anyhow::Result;
use wiretap_tests::{Case, Sandbox};

/// Writes the case's input file anew, and gives a command new standard input and a new `CASE_TOKEN`.
pub fn with_new_input(case: &Case, sandbox: &Sandbox, mut command: Command) -> Result<Command> {
    if let Some(file) = case.input.as_deref().filter(|&input| input != "-") {
        fs::write(sandbox.path(file), random_text())?;
    }
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(random_text().as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).env("CASE_TOKEN", random_word());
    Ok(command)
}

fn random_text() -> String {
    (0..fastrand::u8(3..9)).map(|_| random_word() + "\n").collect()
}

fn random_word() -> String {
    (0..fastrand::u8(16..48)).map(|_| fastrand::alphanumeric()).collect()
}
