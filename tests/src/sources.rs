//! The sources in `tests/programs`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::repository;

/// The path of a file or folder there.
pub fn source_file(name: &str) -> PathBuf {
    repository().join("tests/programs").join(name)
}

/// The number of the first line of `<name>.java` whose comment starts with `label`.
pub fn marked_line(name: &str, label: &str) -> Result<usize> {
    let source = fs::read_to_string(source_file(&format!("{name}.java")))?;
    let index = source.lines().position(|line| line.contains(&format!(" // {label}")));
    Ok(1 + index.with_context(|| format!("{name} has no comment '{label}'"))?)
}
