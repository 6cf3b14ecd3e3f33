//! The output folder, in which a run replaces only what an earlier run wrote.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{FlockOperation, OFlags, flock};
use wiretap_history::{FILE_NAME, History, Note, TestState, original};

/// Lists Wiretap's own files, a line each. The live run holds a lock on it.
pub const MANIFEST: &str = ".wiretap-files";

/// Starts the name of a sub-folder in which a replay works for another command.
pub const DRAFT_PREFIX: &str = ".draft-";

/// Starts the name of one that holds the tables which a replay gave.
pub const TABLES_PREFIX: &str = "tables-";

/// A folder that this process alone writes to.
#[derive(Clone)]
pub struct Folder {
    claim: Arc<Claim>,
    /// The way from the claimed folder to this one: empty, or ending in a slash.
    prefix: String,
    /// The permissions of new files, before the umask.
    mode: u32,
}

struct Claim {
    path: PathBuf,
    manifest: File,
}

/// What becomes of a history that ended badly.
#[derive(Clone, Copy, PartialEq)]
enum Failures {
    SetAside,
    Remove,
}

pub(crate) fn about(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl Folder {
    /// Takes the folder at `path` and clears an earlier run's files, setting aside a history that ended badly.
    ///
    /// If a live process holds it, or `shared` says that others may come, takes a new folder inside it instead.
    pub fn claim(path: &Path, shared: bool) -> io::Result<Folder> {
        fs::create_dir_all(path).map_err(about(path))?;
        if !shared && let Some(claim) = Claim::lock(path)? {
            claim.clear(Failures::SetAside)?;
            return Ok(Folder { claim: Arc::new(claim), prefix: String::new(), mode: 0o666 });
        }
        let process = std::process::id();
        for attempt in 1.. {
            let own = path.join(if attempt == 1 {
                format!("jvm-{process}")
            } else {
                format!("jvm-{process}-{attempt}")
            });
            match fs::create_dir(&own) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return made.map_err(about(&own)).and_then(|()| Folder::claim(&own, false)),
            }
        }
        unreachable!("some name is free")
    }

    /// Removes the folder at `path` with the files that its run wrote, unless that run is alive or others are there.
    pub fn discard(path: &Path) -> io::Result<()> {
        if path.symlink_metadata().map_err(about(path))?.is_dir() && path.join(MANIFEST).is_file() {
            let Some(claim) = Claim::lock(path)? else { return Ok(()) };
            claim.clear(Failures::Remove)?;
            fs::remove_file(path.join(MANIFEST)).map_err(about(path))?;
        }
        remove_if_empty(path).map_err(about(path))
    }

    /// Has the next run remove `path`, which was derived from the last one. Does nothing outside an output folder.
    pub fn list_as_own(path: &Path) {
        if let Some(name) = path.file_name()
            && let Ok(mut manifest) = open_manifest(&path.with_file_name(MANIFEST), false)
        {
            _ = manifest.write_all(&[name.as_encoded_bytes(), b"\n"].concat());
        }
    }

    /// The same folder, whose new files only their owner can read.
    pub fn private(self) -> Folder {
        Folder { mode: 0o600, ..self }
    }

    /// The sub-folder of this name, or else the folder that the user has `chosen` for its files.
    pub fn within(&self, name: &str, chosen: Option<&Path>) -> io::Result<Folder> {
        match chosen {
            Some(path) if path.canonicalize().ok() == Some(self.claim.path.canonicalize()?) => {
                Ok(self.clone())
            }
            Some(path) => Ok(Folder { mode: self.mode, ..Folder::claim(path, false)? }),
            None => {
                self.create_directory(name)?;
                Ok(Folder { prefix: format!("{}{name}/", self.prefix), ..self.clone() })
            }
        }
    }

    /// Creates the file of this name, or else the one that the user has `chosen`, which is replaced if it exists.
    pub fn create_or(&self, name: &str, chosen: Option<&Path>) -> io::Result<File> {
        let Some(path) = chosen else { return self.create(name) };
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(about(path))?;
        File::options()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(self.mode)
            .open(path)
            .map_err(about(path))
    }

    /// Where the claimed folder is.
    pub fn path(&self) -> &Path {
        &self.claim.path
    }

    /// Lists `name` as Wiretap's, and returns the path for the caller to create. Fails if something is there.
    pub fn reserve(&self, name: &str) -> io::Result<PathBuf> {
        let name = format!("{}{name}", self.prefix);
        let path = self.claim.path.join(&name);
        if path.symlink_metadata().is_ok() {
            let advice =
                "Wiretap did not write it, and will not replace it; move it, or choose another outfolder";
            return Err(about(&path)(io::Error::new(ErrorKind::AlreadyExists, advice)));
        }
        (&self.claim.manifest).write_all(format!("{name}\n").as_bytes()).map_err(about(&path))?;
        Ok(path)
    }

    /// Creates a file.
    pub fn create(&self, name: &str) -> io::Result<File> {
        let path = self.reserve(name)?;
        File::options().write(true).create_new(true).mode(self.mode).open(&path).map_err(about(&path))
    }

    /// Creates a directory, unless it is there already, holding files of the user's.
    pub fn create_directory(&self, name: &str) -> io::Result<()> {
        if self.claim.path.join(&self.prefix).join(name).is_dir() {
            return Ok(());
        }
        let path = self.reserve(name)?;
        fs::create_dir(&path).map_err(about(&path))
    }

    /// Opens a file that this run created, to append to it.
    pub fn reopen(&self, name: &str) -> io::Result<File> {
        let path = self.claim.path.join(&self.prefix).join(name);
        File::options().append(true).open(&path).map_err(about(&path))
    }
}

impl Claim {
    /// `None` if a live process holds the folder.
    fn lock(path: &Path) -> io::Result<Option<Claim>> {
        let manifest_path = path.join(MANIFEST);
        let manifest = open_manifest(&manifest_path, true).map_err(about(&manifest_path))?;
        match flock(&manifest, FlockOperation::NonBlockingLockExclusive).map_err(io::Error::from) {
            Ok(()) => Ok(Some(Claim { path: path.to_owned(), manifest })),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(about(&manifest_path)(error)),
        }
    }

    fn clear(&self, failures: Failures) -> io::Result<()> {
        let mut listed = String::new();
        (&self.manifest).read_to_string(&mut listed).map_err(about(&self.path.join(MANIFEST)))?;
        // Backwards, so that a directory comes after its files.
        for name in listed.lines().rev().filter(|name| self.is_inside(Path::new(name))) {
            let path = self.path.join(name);
            let is_a_replays = name.starts_with(DRAFT_PREFIX) || name.starts_with(TABLES_PREFIX);
            let removed = match path.symlink_metadata() {
                Err(_) => Ok(()),
                Ok(found) if found.is_dir() && is_a_replays => Folder::discard(&path),
                Ok(found) if found.is_dir() => remove_if_empty(&path),
                Ok(_) if name == FILE_NAME && failures == Failures::SetAside && !ended_well(&path) => {
                    self.set_aside(&path)
                }
                Ok(_) => fs::remove_file(&path),
            };
            removed.map_err(about(&path))?;
        }
        self.manifest.set_len(0)
    }

    /// Whether `name` stays within the folder, by its spelling and through no link.
    fn is_inside(&self, name: &Path) -> bool {
        name.file_name().is_some()
            && name.components().all(|part| matches!(part, Component::Normal(_)))
            && !name
                .ancestors()
                .skip(1)
                .any(|parent| parent != Path::new("") && self.path.join(parent).is_symlink())
    }

    fn set_aside(&self, history: &Path) -> io::Result<()> {
        let mut names = (1..).map(|number| self.path.join(format!("wiretap.failed-{number}.hist")));
        fs::rename(history, names.find(|name| name.symlink_metadata().is_err()).expect("some name is free"))
    }
}

fn open_manifest(path: &Path, create: bool) -> io::Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(create)
        .custom_flags(OFlags::NOFOLLOW.bits() as i32)
        .open(path)
}

fn remove_if_empty(folder: &Path) -> io::Result<()> {
    match fs::remove_dir(folder) {
        Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
        removed => removed,
    }
}

fn ended_well(history: &Path) -> bool {
    let is_failure = |note: &Note| matches!(note, Note::Test { state: TestState::Failed, .. });
    let is_whole_original =
        || original::Reader::open(history).is_ok() && !original::unfinished_mark(history).exists();
    History::open(history).map_or_else(
        |_| is_whole_original(),
        |history| {
            history.ending().is_some_and(|ending| ending.status == Some(0))
                && history.notes().is_ok_and(|notes| !notes.iter().any(is_failure))
        },
    )
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn listing(path: &Path) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(path)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    #[test]
    fn a_rerun_removes_only_what_the_last_run_wrote() {
        let top = TempDir::new().unwrap();
        let first = Folder::claim(top.path(), false).unwrap();
        first.create_directory("pointsto").unwrap();
        for name in ["methods.txt", "pointsto/0.bin", FILE_NAME] {
            first.create(name).unwrap();
        }
        for name in ["notes.txt", "pointsto/mine.bin"] {
            fs::write(top.path().join(name), "mine").unwrap();
        }
        drop(first);

        Folder::claim(top.path(), false).unwrap();
        assert_eq!(listing(top.path()), [MANIFEST, "notes.txt", "pointsto", "wiretap.failed-1.hist"]);
        assert_eq!(listing(&top.path().join("pointsto")), ["mine.bin"]);
    }

    #[test]
    fn a_users_file_of_the_same_name_is_refused_and_never_adopted() {
        let top = TempDir::new().unwrap();
        fs::write(top.path().join("classes.txt"), "mine").unwrap();
        for _ in 0..2 {
            let error = Folder::claim(top.path(), false).unwrap().create("classes.txt").unwrap_err();
            assert!(error.to_string().contains("classes.txt: Wiretap did not write it"), "{error}");
        }
        assert_eq!(fs::read_to_string(top.path().join("classes.txt")).unwrap(), "mine");
    }

    #[test]
    fn a_held_folder_yields_a_new_one_inside_it() {
        let top = TempDir::new().unwrap();
        let folders = [false, false, true].map(|shared| Folder::claim(top.path(), shared).unwrap());
        assert_eq!(folders[0].path(), top.path());
        assert_eq!(folders[1].path().parent(), Some(top.path()));
        assert_ne!(folders[1].path(), folders[2].path());
    }

    #[test]
    fn a_manifest_reaches_nothing_outside_the_folder() {
        let top = TempDir::new().unwrap();
        let (folder, outside) = (top.path().join("out"), top.path().join("outside.txt"));
        fs::create_dir(&folder).unwrap();
        fs::write(&outside, "mine").unwrap();
        std::os::unix::fs::symlink(top.path(), folder.join("link")).unwrap();
        fs::write(
            folder.join(MANIFEST),
            format!("../outside.txt\nlink/outside.txt\n{}\n\n", outside.display()),
        )
        .unwrap();

        Folder::claim(&folder, false).unwrap();
        assert!(outside.exists());
    }
}
