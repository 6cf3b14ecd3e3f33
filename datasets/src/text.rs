//! Reads the files that people and other tools write.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};

/// The file as UTF-8. A byte order mark names its encoding, and is dropped.
pub fn open(path: &Path) -> Result<impl BufRead + use<>> {
    let file = File::open(path).with_context(|| cannot_read(path))?;
    Ok(BufReader::new(wiretap_text::decode(file)))
}

/// All of [`open`].
pub fn read(path: &Path) -> Result<String> {
    io::read_to_string(open(path)?).with_context(|| cannot_read(path))
}

pub(crate) fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
