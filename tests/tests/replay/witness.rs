//! Proof that a JVM computed a line of output.
//!
//! For each line that it prints, a case throws and catches an exception that carries the line's hash, and
//! the JVM is told to log exceptions. Printing stored output leaves no such entries. Nor does a replay that
//! drops the recorded JVM options.

use std::fs;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wiretap_tests::{Jdk, Outcome, files_under};

/// The folder in which JVMs log their exceptions, a file for each process.
pub struct ExceptionLog(TempDir);

impl ExceptionLog {
    pub fn new() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    pub fn jvm_options(&self, jdk: &Jdk) -> Vec<String> {
        let file = format!("{}/%p.log", self.0.path().display());
        if jdk.release >= 9 {
            return vec![format!("-Xlog:exceptions=info:file={file}:none:filecount=0")];
        }
        let log_file = format!("LogFile={file}");
        ["+UnlockDiagnosticVMOptions", "+TraceExceptions", "+LogVMOutput", "-DisplayVMOutput", &log_file]
            .map(|flag| format!("-XX:{flag}"))
            .into()
    }

    pub fn clear(&self) -> Result<()> {
        Ok(files_under(self.0.path())?.iter().try_for_each(fs::remove_file)?)
    }

    /// Requires an entry for each line that `run` printed.
    pub fn require_computed(&self, run: &Outcome) -> Result<()> {
        let mut log = String::new();
        for file in files_under(self.0.path())? {
            log += &String::from_utf8_lossy(&fs::read(file)?);
        }
        ensure!(!run.stdout.is_empty(), "nothing was printed\n{run}");
        for line in run.stdout.lines() {
            let entry = format!("witness:{}:", java_hash(line));
            ensure!(log.contains(&entry), "no JVM with the recorded options computed {line:?}\n{run}");
        }
        Ok(())
    }
}

fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
