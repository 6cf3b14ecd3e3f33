//! The original agent's histories, and its tool's ways of showing them.

use std::path::Path;

use anyhow::{Result, bail};

/// Writes the history at `history`, a file or its folder, into `folder` in the original agent's layout.
pub fn export(_history: &Path, _folder: &Path) -> Result<()> {
    bail!("not written yet")
}
