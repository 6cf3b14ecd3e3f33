//! Reads the files that people write.

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::Automaton;

const MOST_MEBIBYTES: u64 = 1;

pub fn read(path: &Path) -> Result<String> {
    wiretap_text::read(path, MOST_MEBIBYTES).with_context(|| format!("cannot read {}", path.display()))
}

impl Automaton {
    /// Compiles a `.protocol` file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::compile(&read(path)?).map_err(|fault| anyhow!("{} is malformed at {fault}", path.display()))
    }
}
