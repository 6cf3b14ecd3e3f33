//! Reads the files that people write.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::Automaton;

/// The file's text. A byte order mark names its encoding, and is dropped.
pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

impl Automaton {
    /// Compiles a `.protocol` file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::compile(&read(path)?).map_err(|fault| anyhow!("{} is malformed at {fault}", path.display()))
    }
}
