//! Where the run's working directory and its JDK are.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct Places;

/// The recording's, which may be gone in a replay.
static DIRECTORY: OnceLock<PathBuf> = OnceLock::new();
/// The running JDK's, which may be elsewhere in a replay.
static JDK: OnceLock<PathBuf> = OnceLock::new();

impl Places {
    pub fn set_directory(directory: &Path) {
        DIRECTORY.get_or_init(|| directory.to_owned());
    }

    pub fn set_jdk(java_home: &Path) {
        let above_jre = java_home.parent().filter(|_| java_home.ends_with("jre"));
        JDK.get_or_init(|| above_jre.unwrap_or(java_home).to_owned());
    }

    pub fn directory() -> &'static Path {
        DIRECTORY.get().map_or(Path::new("/"), PathBuf::as_path)
    }

    /// One spelling for the ways of writing a path that the launcher and the class library have.
    pub fn absolute(path: &Path) -> PathBuf {
        Places::directory().join(path).components().collect()
    }

    /// The part of a path that does not depend on where the JDK is.
    pub fn without_jdk(path: &Path) -> &[u8] {
        let (path, jdk) = (path.as_os_str().as_bytes(), JDK.get().map(|jdk| jdk.as_os_str().as_bytes()));
        jdk.and_then(|jdk| path.strip_prefix(jdk)).unwrap_or(path)
    }

    /// Whether the JDK's build stands for this file's contents. Its settings may have been edited, so are not such.
    pub fn is_jdk_file(path: &Path) -> bool {
        let Some(inside) = JDK.get().and_then(|jdk| path.strip_prefix(jdk).ok()) else { return false };
        let is_code = |ending: &std::ffi::OsStr| {
            matches!(ending.as_bytes(), b"jar" | b"jmod" | b"so" | b"sym" | b"jsa" | b"dat" | b"zip")
        };
        ["lib", "jre/lib", "jmods"].iter().any(|folder| inside.starts_with(folder))
            && (inside.ends_with("modules") || inside.extension().is_some_and(is_code))
    }

    /// Whether the kernel makes this file's contents up as it is read.
    pub fn is_virtual(path: &Path) -> bool {
        ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder))
            && !path.starts_with("/dev/shm")
    }
}
