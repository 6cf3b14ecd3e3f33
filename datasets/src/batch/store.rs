//! The folder of a collection: `programs/NAME/` for each program's results, and the dataset made from them.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::Digests;
use crate::corpus::Program;
use crate::dataset::{Provenance, Status, Writer};
use crate::text::cannot_write;

const PROGRAMS: &str = "programs";
/// Marks that folder as Wiretap's.
const MARK: &str = ".wiretap-programs";
const RECORD: &str = "run.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// File systems allow 255 bytes.
const LONGEST_NAME: usize = 230;

/// What is kept about a program's last run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// Its row in the dataset.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// See [`Digests::of_files_used`].
    pub files_used: u64,
}

impl Record {
    /// How the run ended.
    pub fn status(&self) -> Status {
        self.provenance.status.unwrap_or(Status::Interrupted)
    }
}

/// The folder of a collection.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// Opens or creates the collection at `path`, unless that would replace files of the user's.
    pub fn open(path: &Path) -> Result<Store> {
        Writer::check(path)?;
        let (programs, mark) = (path.join(PROGRAMS), path.join(PROGRAMS).join(MARK));
        // In this order, since another shard may be creating both.
        let is_empty = fs::read_dir(&programs).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_empty || mark.exists(),
            "{} was not written by Wiretap; move it, or give --out another folder",
            programs.display()
        );
        fs::create_dir_all(&programs)
            .and_then(|()| fs::write(mark, ""))
            .with_context(|| cannot_write(path))?;
        Ok(Store { folder: path::absolute(path)? })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The output folder of a program. Whatever its name, that is directly inside `programs`.
    pub fn folder_of(&self, name: &str) -> PathBuf {
        let mut file = utf8_percent_encode(name, ESCAPED).to_string();
        if file.starts_with('.') {
            file.replace_range(..1, "%2E");
        }
        if file.len() > LONGEST_NAME {
            file = format!("{file:.LONGEST_NAME$}~{:016x}", XxHash64::oneshot(0, name.as_bytes()));
        }
        self.folder.join(PROGRAMS).join(file)
    }

    /// The record of a program's last run, if it has a whole one.
    pub fn record(&self, name: &str) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.folder_of(name).join(RECORD)).ok()?).ok()
    }

    /// How the program's last run ended, if it did end and nothing has changed since.
    pub fn finished(&self, program: &Program, inputs: &str, digests: &mut Digests) -> Option<Status> {
        let record = self.record(&program.name).filter(|record| record.status() != Status::Interrupted)?;
        let is_current = record.provenance.inputs.as_deref() == Some(inputs)
            && record.files_used == digests.of_files_used(program, &self.folder_of(&program.name));
        is_current.then(|| record.status())
    }

    /// Takes the right to run a program; `None` while another process has it.
    pub fn take(&self, name: &str) -> Result<Option<Slot>> {
        let path = self.folder_of(name).join(RECORD);
        let open = || File::options().write(true).create(true).truncate(false).open(&path);
        let file = fs::create_dir_all(self.folder_of(name)).and_then(|()| open());
        let file = file.with_context(|| cannot_write(&path))?;
        Ok(match file.try_lock() {
            Err(TryLockError::WouldBlock) => None,
            // Some network file systems have no locks.
            Ok(()) | Err(TryLockError::Error(_)) => Some(Slot { path, file }),
        })
    }
}

/// The right to run a program, and to write its record.
pub struct Slot {
    path: PathBuf,
    file: File,
}

impl Slot {
    /// Replaces the record. It is written in place, since it carries the lock; a torn one counts as none.
    pub fn write(&self, record: &Record) -> Result<()> {
        self.replace(&serde_json::to_vec_pretty(record)?)
    }

    /// Drops the record of a run that is out of date.
    pub fn forget(&self) -> Result<()> {
        self.replace(&[])
    }

    fn replace(&self, content: &[u8]) -> Result<()> {
        let written =
            self.file.write_all_at(content, 0).and_then(|()| self.file.set_len(content.len() as u64));
        written.with_context(|| cannot_write(&self.path))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_name_has_a_folder_of_its_own_inside_the_collection() {
        let top = tempfile::tempdir().unwrap();
        let store = Store::open(top.path()).unwrap();
        let long = "é".repeat(200);
        let names = ["..", ".", "../x", "/x", "%2Fx", MARK, &long, &format!("{long}2")];
        let slots = names.map(|name| store.take(name).unwrap().unwrap());
        let folders: BTreeSet<_> =
            names.iter().map(|name| store.folder_of(name).canonicalize().unwrap()).collect();
        assert_eq!(folders.len(), slots.len());
        assert!(folders.iter().all(|folder| folder.parent().unwrap().ends_with(PROGRAMS)));
        assert!(store.take("..").unwrap().is_none());
    }
}
