//! A private copy of a case's classes, to which a test does what a rebuild or a clean would.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wiretap_tests::{copy_files, files_under};

/// Each line of a case starts with this constant. Another of the same length leaves the class file valid.
const LINE_START: &[u8; 7] = b"result ";
const OTHER_LINE_START: &[u8; 7] = b"edited ";

pub struct Classes(TempDir);

impl Classes {
    pub fn copy_of(original: &Path) -> Result<Self> {
        let folder = TempDir::new()?;
        copy_files(original, folder.path())?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Turns them into a program that prints other lines.
    pub fn change(&self) -> Result<()> {
        let mut changed = false;
        for file in files_under(self.path())? {
            let mut bytes = fs::read(&file)?;
            while let Some(start) = bytes.windows(LINE_START.len()).position(|window| window == LINE_START) {
                bytes[start..][..LINE_START.len()].copy_from_slice(OTHER_LINE_START);
                changed = true;
            }
            fs::write(file, bytes)?;
        }
        ensure!(changed, "the case has no `result` method like the others");
        Ok(())
    }

    pub fn delete(&self) -> Result<()> {
        Ok(fs::remove_dir_all(self.path())?)
    }
}
