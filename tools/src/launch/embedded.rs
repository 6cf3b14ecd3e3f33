//! The agent that an installed executable carries, and its copy in the user's cache.

use std::env;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Empty unless `build.rs` has embedded the agent.
pub static LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/agent.bin"));

/// The path of a file called `name` that holds [`LIBRARY`].
pub fn unpack(name: &str) -> Result<PathBuf> {
    let cache = (env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|cache| cache.is_absolute()))
        .or_else(|| Some(env::home_dir().filter(|home| home.is_absolute())?.join(".cache")))
        .context("cannot unpack the agent, as there is no home folder; set XDG_CACHE_HOME")?;
    store(&cache, name, LIBRARY).with_context(|| {
        format!("cannot unpack the agent under {} (XDG_CACHE_HOME chooses another folder)", cache.display())
    })
}

fn store(cache: &Path, name: &str, content: &[u8]) -> Result<PathBuf> {
    let mut key = DefaultHasher::new();
    key.write(content);
    let ours = cache.join("wiretap");
    let folder = ours.join(format!("agent-{:016x}", key.finish()));
    for folder in [&ours, &folder] {
        create_private(folder)?;
    }
    let path = folder.join(name);
    if !fs::read(&path).is_ok_and(|found| found == content) {
        // Renamed into place, so that no JVM loads half a library or has a loaded one changed.
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(content)?;
        file.persist(&path).map_err(|failure| failure.error)?;
    }
    Ok(path)
}

/// Whoever can write to the folder can run code in this user's JVMs.
fn create_private(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = fs::metadata(folder)?;
    ensure!(
        found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0,
        "other users can write to {}",
        folder.display()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn each_content_has_its_own_copy_and_damage_is_repaired() {
        let cache = tempfile::tempdir().unwrap();
        let [old, new] = [b"old", b"new"].map(|content| store(cache.path(), "lib", content).unwrap());
        fs::write(&new, "ne").unwrap();
        assert_eq!(store(cache.path(), "lib", b"new").unwrap(), new);
        assert_eq!([old, new].map(|path| fs::read(path).unwrap()), [b"old", b"new"]);
    }

    #[test]
    fn a_folder_that_others_can_write_to_is_refused() {
        let cache = tempfile::tempdir().unwrap();
        store(cache.path(), "lib", b"code").unwrap();
        fs::set_permissions(cache.path().join("wiretap"), fs::Permissions::from_mode(0o777)).unwrap();
        let error = store(cache.path(), "lib", b"code").unwrap_err();
        assert!(error.to_string().contains("other users can write"), "{error}");
    }
}
