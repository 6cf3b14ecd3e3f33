//! Writes a result to the file that the user has named, or to stdout for `-`.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use wiretap_history::History;

pub const STDOUT: &str = "-";

/// Who may read a file, by its permissions before the umask.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// What is derived from a history is as private as that is.
    Owner = 0o600,
    Anyone = 0o666,
}

/// Refuses the mistakes that would otherwise show only after the work, or cost a recording.
pub fn require_writable(out: &Path) -> Result<()> {
    ensure!(!out.is_dir(), "{} is a folder; name a file to write", out.display());
    ensure!(
        !out.is_file() || History::open(out).is_err(),
        "{} is a history; name another file to write",
        out.display()
    );
    Ok(())
}

/// Tells whether it wrote a file.
pub fn write(
    out: &Path,
    readers: Readers,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<bool> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        content(&mut out).and_then(|()| out.flush())
    };
    if out == STDOUT {
        buffered(&mut io::stdout().lock())?;
        return Ok(false);
    }
    require_writable(out)?;
    let written = create(out, readers).and_then(|mut file| buffered(&mut file));
    written.map(|()| true).with_context(|| format!("cannot write {}", out.display()))
}

fn create(path: &Path, readers: Readers) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::options().write(true).create(true).truncate(true).mode(readers as u32).open(path)?;
    if readers == Readers::Owner && file.metadata()?.is_file() {
        // Only its owner can change a file that was there already.
        _ = file.set_permissions(Permissions::from_mode(readers as u32));
    }
    Ok(file)
}
