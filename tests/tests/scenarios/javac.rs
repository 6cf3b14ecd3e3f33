//! The JDK's compiler, started by its own launcher.

use std::fs;

use anyhow::{Result, ensure};
use wiretap_tests::{Outcome, Sandbox, files_under};

use crate::repetition;

const FILES: usize = 100;

pub fn hundred_files(sandbox: &Sandbox) -> Result<()> {
    fs::create_dir(sandbox.path("src"))?;
    fs::create_dir(sandbox.path("out"))?;
    let javac = sandbox.jdk.tool("javac");
    let mut record = sandbox.tools(&["record", "--", &javac.to_string_lossy(), "-verbose", "-d", "out"]);
    for index in 0..FILES {
        let file = format!("src/Link{index}.java");
        fs::write(sandbox.path(&file), source(index))?;
        record.arg(file);
    }
    let recorded = sandbox.run(record)?.with_status(0)?;
    ensure!(files_under(&sandbox.path("out"))?.len() == FILES, "classes are missing\n{recorded}");
    ensure!(progress(&recorded).len() > FILES, "javac did not report its progress\n{recorded}");

    let replayed = repetition::require_without_files(sandbox, &recorded)?;
    ensure!(progress(&replayed) == progress(&recorded), "javac reported other progress\n{replayed}");
    Ok(())
}

/// The lines of `-verbose`, which name each file and tell the time that each step took.
fn progress(run: &Outcome) -> Vec<&str> {
    run.stderr.lines().filter(|line| line.starts_with('[')).collect()
}

fn source(index: usize) -> String {
    let (next, weight) = ((index + 1) % FILES, fastrand::u16(..));
    format!(
        "public class Link{index} {{
            java.util.List<Link{next}> next = new java.util.ArrayList<>();

            int weight() {{
                return {weight} + next.stream().mapToInt(link -> link.weight()).sum();
            }}
        }}"
    )
}
