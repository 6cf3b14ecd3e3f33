//! Notices any change to a folder.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// The state of a folder and all that is in it. A file that came and went shows as a change of its folder.
pub struct Snapshot {
    root: PathBuf,
    entries: BTreeMap<PathBuf, Stamp>,
}

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    length: u64,
    /// Unlike the time of modification, a program cannot set this back.
    status_changed: (i64, i64),
}

impl Snapshot {
    /// The present state of `root`. Symbolic links are not followed.
    pub fn of(root: &Path) -> Result<Self> {
        let (mut entries, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
        while let Some(path) = pending.pop() {
            let found = fs::symlink_metadata(&path)?;
            if found.is_dir() {
                for entry in fs::read_dir(&path)? {
                    pending.push(entry?.path());
                }
            }
            let status_changed = (found.ctime(), found.ctime_nsec());
            entries.insert(path, Stamp { inode: found.ino(), length: found.len(), status_changed });
        }
        Ok(Self { root: root.to_owned(), entries })
    }

    /// Requires that the folder is still as it was.
    pub fn require_unchanged(&self) -> Result<()> {
        let (before, after) = (&self.entries, Self::of(&self.root)?.entries);
        // In reverse, so that a file is named rather than the folder that changed with it.
        for path in before.keys().chain(after.keys()).rev() {
            match (before.get(path), after.get(path)) {
                (None, _) => bail!("{} was made", path.display()),
                (_, None) => bail!("{} was removed", path.display()),
                (old, new) if old != new => bail!("{} was changed", path.display()),
                _ => {}
            }
        }
        Ok(())
    }
}
