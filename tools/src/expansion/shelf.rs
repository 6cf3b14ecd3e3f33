//! The expansions and tables that lie beside a history.
//!
//! A replay writes into a draft folder, and what it wrote gets its final name only once it is known to be whole.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wiretap_history::{FILE_NAME, History, Note};
use wiretap_recorders::{DRAFT_PREFIX, Folder, TABLES_PREFIX};

use super::Request;
use crate::console::tell;
use crate::source;

/// Marks the name of an expansion that may lack some events of the kinds that it lists.
const PARTIAL: &str = "-only";
const EXTENSION: &str = ".hist";

/// The expansions of one recording.
pub struct Shelf<'a> {
    history: &'a History,
    folder: PathBuf,
    /// Tells their names from those of other recordings.
    id: String,
}

impl<'a> Shelf<'a> {
    pub fn beside(history: &'a History) -> Result<Shelf<'a>> {
        let mut id = format!("{:032x}", history.header().recording);
        // The run may still be going on, and an expansion holds only what had happened by then.
        if history.ending().is_none() {
            let progress = history.notes()?.into_iter().rev().find_map(|note| match note {
                Note::Progress(point) => Some(point),
                _ => None,
            });
            id += &format!("-{}-{}", history.schedule().count(), progress.unwrap_or(0));
        }
        let folder = source::folder_of(history);
        Ok(Shelf { history, folder: folder.into(), id })
    }

    /// The expansion that was made for `request`, or else the smallest that serves it.
    pub fn find(&self, request: &Request) -> Option<History> {
        let open = |path: PathBuf| {
            let kept = History::open(&path).ok()?;
            let is_intact = kept.ending().is_some() || self.may_end_early(&kept);
            (is_intact && kept.header().recording == self.history.header().recording).then_some(kept)
        };
        open(self.events(request)).or_else(|| {
            // Objects are numbered as they are met, and the plain commands must agree on their numbers.
            request.options().next()?;
            let full = self.names(format!("events-{}.", self.id)).filter(|name| !name.contains(PARTIAL));
            let expansions =
                full.filter(|name| name.ends_with(EXTENSION)).filter_map(|name| open(self.folder.join(name)));
            expansions.filter(|kept| request.has_its_kinds_in(kept)).min_by_key(History::size)
        })
    }

    /// Whether an expansion without a trailer can be whole: the run was cut or deadlocked, or was ended by a signal.
    fn may_end_early(&self, kept: &History) -> bool {
        kept.header().replayed && self.history.ending().is_none_or(|ending| ending.status != Some(0))
    }

    /// Holds other commands' replays back until the result is dropped. Drafts are safe without that, as they
    /// must be where files cannot be locked; it saves doing the work twice.
    pub fn wait_for_turn(&self) -> Option<File> {
        let file = File::open(self.history.path()).ok()?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                tell("waiting for another command that replays this history");
                file.lock().ok()?;
            }
            Err(TryLockError::Error(_)) => return None,
        }
        // With the lock, any draft is that of a command that was interrupted.
        self.names(self.draft_prefix()).for_each(|name| _ = Folder::discard(&self.folder.join(name)));
        Some(file)
    }

    /// The folder for the run's tables.
    pub fn tables(&self) -> PathBuf {
        self.folder.join(format!("{TABLES_PREFIX}{}", self.id))
    }

    /// A new folder for a replay: here if that is possible, and else among the temporary files.
    pub fn draft(&self, destination: PathBuf) -> Result<Draft> {
        let prefix = self.draft_prefix();
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).permissions(Permissions::from_mode(0o700));
        let Ok(folder) = builder.tempdir_in(&self.folder) else {
            let folder = builder.tempdir().context("cannot make a temporary folder for the replay")?;
            return Ok(Draft { folder: folder.keep(), destination: None });
        };
        let draft = Draft { folder: folder.keep(), destination: Some(destination) };
        draft.destination.iter().chain([&draft.folder]).for_each(|path| Folder::list_as_own(path));
        Ok(draft)
    }

    /// The file for the expansion that `request` asks for.
    pub fn events(&self, request: &Request) -> PathBuf {
        let mut key = crc32fast::Hasher::new();
        request.options().for_each(|option| key.update(format!("{option:?}").as_bytes()));
        self.folder.join(match (request.options().next(), request.leaves_nothing_out()) {
            (None, _) => format!("events-{}{EXTENSION}", self.id),
            (_, true) => format!("events-{}.{:08x}{EXTENSION}", self.id, key.finalize()),
            (_, false) => format!("events-{}.{:08x}{PARTIAL}{EXTENSION}", self.id, key.finalize()),
        })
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

    /// Tells the user that `history` is replayed for `what`, and where that will be kept.
    pub fn announce(&self, history: &History, what: &str) {
        let path = history.path().display();
        match &self.destination {
            Some(kept) => tell(format_args!("replaying {path} for its {what}, into {}", kept.display())),
            None => tell(format_args!("replaying {path} for its {what}, which its folder cannot keep")),
        }
    }

    /// Keeps the whole folder, unless another command has been quicker.
    pub fn keep_folder(self) {
        self.destination.iter().for_each(|destination| _ = fs::rename(&self.folder, destination));
    }

    /// Opens the expansion. One that has no destination lasts as long as it is open.
    pub fn keep_history(self) -> Result<History> {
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
