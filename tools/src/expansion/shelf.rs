//! The expansions that lie beside a history.
//!
//! A replay writes into a draft folder, and its history gets its final name only once it is known to be whole.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wiretap_history::{FILE_NAME, History, Note};
use wiretap_recorders::{DRAFT_PREFIX, Folder};

use super::Request;
use crate::source;

/// Marks the name of an expansion that may lack some events of the kinds that it lists.
const PARTIAL: &str = "-only";
const EXTENSION: &str = ".hist";

/// The expansions of one recording.
pub struct Shelf<'a> {
    history: &'a History,
    folder: PathBuf,
    /// What their names start with.
    stem: String,
}

impl<'a> Shelf<'a> {
    pub fn beside(history: &'a History) -> Result<Shelf<'a>> {
        let mut stem = format!("events-{:032x}", history.header().recording);
        // The run may still be going on, and an expansion holds only what had happened by then.
        if history.ending().is_none() {
            let progress = history.notes()?.into_iter().rev().find_map(|note| match note {
                Note::Progress(point) => Some(point),
                _ => None,
            });
            stem += &format!("-{}-{}", history.schedule().count(), progress.unwrap_or(0));
        }
        let folder = source::folder_of(history);
        Ok(Shelf { history, folder: folder.into(), stem })
    }

    /// The expansion that was made for `request`, or else the smallest that serves it.
    pub fn find(&self, request: &Request) -> Option<History> {
        let open = |name: &str| {
            let kept = History::open(&self.folder.join(name)).ok()?;
            let is_intact = kept.ending().is_some() || self.may_end_early(&kept);
            (is_intact && kept.header().recording == self.history.header().recording).then_some(kept)
        };
        open(&self.name_for(request)).or_else(|| {
            // Objects are numbered as they are met, and the plain commands must agree on their numbers.
            request.options().next()?;
            let full = self.names(format!("{}.", self.stem)).filter(|name| !name.contains(PARTIAL));
            let expansions = full.filter(|name| name.ends_with(EXTENSION)).filter_map(|name| open(&name));
            expansions.filter(|kept| request.has_its_kinds_in(kept)).min_by_key(History::size)
        })
    }

    /// Whether an expansion without a trailer can be whole: the run was cut or deadlocked, or was ended by a signal.
    fn may_end_early(&self, kept: &History) -> bool {
        kept.header().replayed && self.history.ending().is_none_or(|ending| ending.status != Some(0))
    }

    /// Holds other commands' replays back until the result is dropped. Drafts are safe without that, as they
    /// must be where files cannot be locked; it saves doing the work twice.
    pub fn wait_for_turn(&self, on_waiting: impl FnOnce()) -> Option<File> {
        let file = File::open(self.history.path()).ok()?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_waiting();
                file.lock().ok()?;
            }
            Err(TryLockError::Error(_)) => return None,
        }
        // With the lock, any draft is that of a command that was interrupted.
        self.names(self.draft_prefix()).for_each(|name| _ = Folder::discard(&self.folder.join(name)));
        Some(file)
    }

    /// A new folder for a replay: here if that is possible, and else among the temporary files.
    pub fn draft(&self, request: &Request) -> Result<Draft> {
        let prefix = self.draft_prefix();
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).permissions(Permissions::from_mode(0o700));
        let Ok(folder) = builder.tempdir_in(&self.folder) else {
            let folder = builder.tempdir().context("cannot make a temporary folder for the replay")?;
            return Ok(Draft { folder: folder.keep(), destination: None });
        };
        let draft =
            Draft { folder: folder.keep(), destination: Some(self.folder.join(self.name_for(request))) };
        draft.destination.iter().chain([&draft.folder]).for_each(|path| Folder::list_as_own(path));
        Ok(draft)
    }

    fn name_for(&self, request: &Request) -> String {
        let mut key = crc32fast::Hasher::new();
        request.options().for_each(|option| key.update(format!("{option:?}").as_bytes()));
        match (request.options().next(), request.leaves_nothing_out()) {
            (None, _) => format!("{}{EXTENSION}", self.stem),
            (_, true) => format!("{}.{:08x}{EXTENSION}", self.stem, key.finalize()),
            (_, false) => format!("{}.{:08x}{PARTIAL}{EXTENSION}", self.stem, key.finalize()),
        }
    }

    fn draft_prefix(&self) -> String {
        format!("{DRAFT_PREFIX}{:032x}-", self.history.header().recording)
    }

    fn names(&self, prefix: String) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(move |name| name.starts_with(&prefix))
    }
}

/// The output folder of a replay, which is removed when this is dropped.
pub struct Draft {
    folder: PathBuf,
    destination: Option<PathBuf>,
}

impl Draft {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the expansion will be kept, if anywhere.
    pub fn destination(&self) -> Option<&Path> {
        self.destination.as_deref()
    }

    /// Opens the expansion. One that has no destination lasts as long as it is open.
    pub fn keep(self) -> Result<History> {
        let written = self.folder.join(FILE_NAME);
        let Some(destination) = &self.destination else { return Ok(History::open(&written)?) };
        fs::rename(&written, destination)
            .with_context(|| format!("cannot write {}", destination.display()))?;
        Ok(History::open(destination)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = Folder::discard(&self.folder);
    }
}
