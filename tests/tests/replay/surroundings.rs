//! Gives each run other input, so that a replay cannot succeed by finding the world as it was.

use std::fs::{self, File};
use std::process::Command;

use anyhow::Result;
use tempfile::NamedTempFile;
use wiretap_tests::{Case, Outcome, Sandbox};

/// Runs a command with new standard input, input file and `CASE_TOKEN`, and without earlier runs' files.
pub fn run_afresh(case: &Case, sandbox: &Sandbox, mut command: Command) -> Result<Outcome> {
    remove_all_but_the_recording(sandbox)?;
    if let Some(file) = case.input.as_deref().filter(|&input| input != "-") {
        fs::write(sandbox.path(file), random_text())?;
    }
    let stdin = NamedTempFile::new()?;
    fs::write(&stdin, random_text())?;
    command.stdin(File::open(&stdin)?).env("CASE_TOKEN", random_word());
    sandbox.run(command)
}

fn remove_all_but_the_recording(sandbox: &Sandbox) -> Result<()> {
    for entry in fs::read_dir(sandbox.root())? {
        let path = entry?.path();
        if !path.is_dir() {
            fs::remove_file(path)?;
        } else if !path.ends_with("_wiretap") {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(())
}

fn random_text() -> String {
    (0..fastrand::u8(3..9)).map(|_| random_word() + "\n").collect()
}

fn random_word() -> String {
    (0..fastrand::u8(16..48)).map(|_| fastrand::alphanumeric()).collect()
}
