//! The programs that `collect` runs.

mod manifest;
mod njr;

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use self::manifest::Manifest;
use self::njr::Njr;

/// A program of a corpus. Its paths are absolute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// Its name in the dataset.
    pub name: String,
    /// The launcher.
    pub java: PathBuf,
    /// The launcher's arguments.
    pub args: Vec<String>,
    /// The working folder; `None` for one of its own among the results.
    pub directory: Option<PathBuf>,
    /// The file to read as standard input.
    pub stdin: Option<PathBuf>,
    /// How long it may run.
    pub timeout: Duration,
    /// How many bytes may be resident, in it and all that it starts.
    pub memory: Option<u64>,
    /// Further files and folders whose change calls for a new run.
    pub inputs: Vec<PathBuf>,
}

/// The settings of programs that have none of their own.
#[derive(Clone, Debug)]
pub struct Defaults {
    /// The launcher, if there is one.
    pub java: Option<PathBuf>,
    /// The time limit.
    pub timeout: Duration,
    /// The memory limit.
    pub memory: Option<u64>,
}

impl Defaults {
    fn java(&self) -> Result<PathBuf> {
        self.java.clone().context("there is no java in JAVA_HOME or on PATH; name a JDK with --jdk")
    }
}

/// A corpus without mistakes. Its programs are read anew on each pass, so that they take no memory.
pub struct Corpus {
    layout: Layout,
    size: usize,
}

enum Layout {
    Manifest(Manifest),
    Njr(Njr),
}

impl Corpus {
    /// Opens a manifest, or a folder in NJR's layout, and checks all of it.
    pub fn open(path: &Path, defaults: Defaults) -> Result<Corpus> {
        let layout = match path.is_dir() {
            true => Layout::Njr(Njr::open(path, defaults)?),
            false => Layout::Manifest(Manifest::open(path, defaults)?),
        };
        let corpus = Corpus { layout, size: 0 };
        let size = corpus.programs().try_fold(0, |size, program| program.map(|_| size + 1))?;
        Ok(Corpus { size, ..corpus })
    }

    /// How many programs it has.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The programs, in order.
    pub fn programs(&self) -> Box<dyn Iterator<Item = Result<Program>> + '_> {
        match &self.layout {
            Layout::Manifest(manifest) => Box::new(manifest.programs()),
            Layout::Njr(njr) => Box::new(njr.programs()),
        }
    }
}

/// The launcher of the JDK at `path`, which may also be the launcher itself.
pub fn launcher(path: &Path) -> Result<PathBuf> {
    let java = if path.is_dir() { path.join("bin/java") } else { path.to_owned() };
    let is_program =
        java.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0);
    ensure!(is_program, "{} is neither a JDK nor its bin/java", path.display());
    Ok(path::absolute(java)?)
}

/// The launcher in `JAVA_HOME`, or else the one on `PATH`.
pub fn default_launcher() -> Option<PathBuf> {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join("java"));
    home.into_iter().chain(on_path).find_map(|candidate| launcher(&candidate).ok())
}

/// A time limit of this many seconds.
pub fn time_limit(seconds: f64) -> Result<Duration> {
    let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
    limit.context("a timeout is a number of seconds above 0")
}

/// The bytes in a size such as `512M` or `1.5 GiB`. Units are powers of 1,024, as for `-Xmx`.
pub fn memory_limit(text: &str) -> Result<u64> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let shift = match unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit) {
        "k" => 10,
        "m" => 20,
        "g" => 30,
        "t" => 40,
        _ => bail!("the memory limit '{text}' needs a unit, as in \"512M\" or \"2G\""),
    };
    let bytes = number.trim().parse::<f64>().map(|number| number * (1u64 << shift) as f64);
    let bytes = bytes.ok().filter(|bytes| ((16u64 << 20) as f64..i64::MAX as f64).contains(bytes));
    Ok(bytes.with_context(|| format!("the memory limit '{text}' is not a size of 16M or more"))? as u64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_size_that_is_ambiguous_or_useless_is_refused() {
        for text in ["512", "1,5G", "-1G", "1K", "G", "2 gigs"] {
            assert!(memory_limit(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_size_reads_alike_however_it_is_typed(number in 16..9999u64, unit in " ?[mM](b|B|iB)? ?") {
            prop_assert_eq!(memory_limit(&format!("{number}{unit}")).unwrap(), number << 20);
        }
    }
}
