//! The agent's library, and the JVM option that loads it.

use std::env::{self, consts};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::embedded;

const LIBRARY_PATH: &str = if cfg!(target_os = "macos") { "DYLD_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/lib", "/usr/lib"];

/// Names another agent, such as one with recorders of the user's own.
const CHOSEN_AGENT: &str = "WIRETAP_AGENT";

/// The absolute path of the agent: the chosen one, the one that this executable carries, or else one beside it or on the
/// library path.
pub fn find_library() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os(CHOSEN_AGENT).filter(|chosen| !chosen.is_empty()) {
        let chosen = path::absolute(chosen)?;
        ensure!(chosen.is_file(), "{CHOSEN_AGENT} names {}, which is not a file", chosen.display());
        return Ok(chosen);
    }
    let name = format!("{}wiretap{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    if !embedded::LIBRARY.is_empty() {
        return embedded::unpack(&name);
    }
    let executable = env::current_exe().and_then(|path| path.canonicalize());
    let beside = executable.context("cannot find this executable")?.with_file_name(&name);
    let library_path = env::var_os(LIBRARY_PATH).unwrap_or_default();
    let listed = env::split_paths(&library_path).filter(|folder| !folder.as_os_str().is_empty());
    let elsewhere = listed.chain(SYSTEM_FOLDERS.map(PathBuf::from)).map(|folder| folder.join(&name));
    let found = [beside.clone()].into_iter().chain(elsewhere).find(|path| path.is_file());
    let library = found.with_context(|| {
        format!("cannot find the agent: there is no {}, and no {name} on {LIBRARY_PATH}", beside.display())
    })?;
    Ok(path::absolute(library)?)
}

/// The agent with its options.
#[derive(Clone, Debug)]
pub struct Agent {
    flag: Vec<u8>,
    /// What goes before the next option.
    separator: u8,
}

impl Agent {
    /// The agent in `library`, with no options.
    pub fn new(library: &Path) -> Result<Agent> {
        let path = library.as_os_str().as_bytes();
        ensure!(!path.contains(&b'='), "a JVM cannot load {}, as its path has a '='", library.display());
        Ok(Agent { flag: [b"-agentpath:", path].concat(), separator: b'=' })
    }

    /// The agent in the library that [`find_library`] finds.
    pub fn find() -> Result<Agent> {
        Agent::new(&find_library()?)
    }

    /// Adds an option.
    pub fn set(&mut self, key: &str, value: impl AsRef<OsStr>) {
        self.flag.push(self.separator);
        self.separator = b',';
        for &byte in [key.as_bytes(), b"=", value.as_ref().as_bytes()].into_iter().flatten() {
            if matches!(byte, b',' | b'\\') {
                self.flag.push(b'\\');
            }
            self.flag.push(byte);
        }
    }

    /// Names the recorders, if there are any.
    pub fn set_recorders(&mut self, recorders: &[String]) {
        if !recorders.is_empty() {
            self.set("recorder", recorders.join("+"));
        }
    }

    /// The `-agentpath` option.
    pub fn into_flag(self) -> OsString {
        OsString::from_vec(self.flag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_separated_and_escaped() {
        let mut agent = Agent::new(Path::new("/l/libwiretap.so")).unwrap();
        agent.set_recorders(&[]);
        assert_eq!(agent.clone().into_flag(), "-agentpath:/l/libwiretap.so");
        agent.set_recorders(&["A".into(), "B".into()]);
        agent.set("outfolder", r"a,b\c=d");
        assert_eq!(agent.into_flag(), r"-agentpath:/l/libwiretap.so=recorder=A+B,outfolder=a\,b\\c=d");
    }

    #[test]
    fn a_path_that_the_jvm_would_cut_is_refused() {
        assert!(Agent::new(Path::new("/a=b/libwiretap.so")).is_err());
    }
}
