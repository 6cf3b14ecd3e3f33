//! The output folder, and which of the recordings in it a run has added.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result};
use wiretap_history::History;

use super::Jvm;

/// Whether the agent could have given this name to a JVM's sub-folder.
pub fn is_jvm_folder(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"jvm-")
}

/// An output folder that no other `record` watches.
pub struct Results {
    path: PathBuf,
    is_for_one_jvm: bool,
    _lock: File,
}

/// What the folder held at some moment.
pub struct Survey {
    jvm_folders: BTreeSet<PathBuf>,
    /// The id of the history in the folder itself.
    recording: Option<u128>,
}

impl Results {
    /// Takes the folder at `path`, or a new one inside it if another `record` has that.
    pub fn claim(path: &Path, is_for_one_jvm: bool) -> Result<Results> {
        let lock = (fs::create_dir_all(path).and_then(|()| File::open(path)))
            .with_context(|| format!("cannot use the output folder {}", path.display()))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Results::claim(&path.join(format!("record-{}", process::id())), is_for_one_jvm)
            }
            // Some network file systems cannot lock a folder.
            Ok(()) | Err(TryLockError::Error(_)) => {
                Ok(Results { path: path.to_owned(), is_for_one_jvm, _lock: lock })
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the command is `java`, which writes to the folder itself unless a live JVM holds that.
    pub fn is_for_one_jvm(&self) -> bool {
        self.is_for_one_jvm
    }

    pub fn survey(&self) -> Result<Survey> {
        // `mvn clean` deletes an output folder that lies in `target`.
        let entries = (fs::create_dir_all(&self.path).and_then(|()| fs::read_dir(&self.path)))
            .with_context(|| format!("cannot list {}", self.path.display()))?;
        let jvm_folders = entries
            .flatten()
            .filter(|entry| is_jvm_folder(&entry.file_name()))
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
            .collect();
        let recording = History::open(&self.path).ok().map(|history| history.header().recording);
        Ok(Survey { jvm_folders, recording })
    }

    /// The JVMs that were recorded after `earlier`.
    pub fn added_since(&self, earlier: &Survey) -> Result<Vec<Jvm>> {
        let now = self.survey()?;
        let mut folders: Vec<_> = now.jvm_folders.difference(&earlier.jvm_folders).collect();
        let is_untouched = now.recording.is_some() && now.recording == earlier.recording;
        if self.is_for_one_jvm && folders.is_empty() && !is_untouched {
            folders.push(&self.path);
        }
        Ok(folders.into_iter().map(|folder| Jvm::in_folder(folder)).collect())
    }
}
