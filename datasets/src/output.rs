//! A folder of results, in which only what the same command wrote before is replaced.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wiretap_recorders::{Folder, MANIFEST};

use crate::text::cannot_write;

/// A folder that this process alone writes to.
pub struct Output(Folder);

impl Output {
    /// Takes the folder for files that have some of these `names`.
    pub fn claim(path: &Path, names: &[impl AsRef<str>]) -> Result<Output> {
        Output::claim_for(path, |listed| names.iter().any(|name| name.as_ref() == listed))
    }

    /// Takes the folder for files whose names pass this test.
    pub fn claim_for(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<Output> {
        // Claiming deletes all that is listed, and that may be a recording.
        let listed = fs::read_to_string(path.join(MANIFEST)).unwrap_or_default();
        if let Some(other) = listed.lines().find(|listed| !is_ours(listed)) {
            bail!("{} holds other results, such as {other}; give --out another folder", path.display());
        }
        let folder = Folder::claim(path, false)?;
        ensure!(folder.path() == path, "another process is writing to {}", path.display());
        Ok(Output(folder))
    }

    /// The same folder, whose new files only their owner can read.
    pub fn private(self) -> Output {
        Output(self.0.private())
    }

    /// Creates a file.
    pub fn write(&self, name: &str, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut file = BufWriter::new(self.0.create(name)?);
        content(&mut file)
            .and_then(|()| file.flush())
            .with_context(|| cannot_write(&self.0.path().join(name)))
    }
}
