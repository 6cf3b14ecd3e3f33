//! Finds the JDKs to test on.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};

use crate::{Run, cache_dir};

/// The release that gets the tests which are too slow to run on every JDK, and on which figures are measured.
const PRIMARY_RELEASE: u32 = 17;

/// These would slip options, classes or libraries into a JVM. Cargo sets the last for its tests.
const JVM_VARIABLES: [&str; 6] = [
    "WIRETAP_AGENT",
    "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "CLASSPATH",
    "LD_LIBRARY_PATH",
];

/// An installed JDK. It displays as `jdk17`.
#[derive(Debug, Hash, PartialEq, Eq)]
pub struct Jdk {
    home: PathBuf,
    /// What `java -version` prints, which tells builds of one release apart.
    banner: String,
    /// The feature release: 8, 11, 17 and so on.
    pub release: u32,
}

impl Jdk {
    /// The JDK installed at `home`.
    pub fn at(home: &Path) -> Result<Self> {
        ensure!(home.join("bin/javac").is_file(), "{} is not a JDK: it has no bin/javac", home.display());
        let home = home.canonicalize()?;
        let banner = command_for(&home, home.join("bin/java")).arg("-version").succeed()?.stderr;
        let release = release_in(&banner).with_context(|| format!("no version in {banner:?}"))?;
        Ok(Self { home, banner, release })
    }

    /// One JDK for each release that is available, oldest first. Panics if there is none.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Jdk>> =
            LazyLock::new(|| discover().unwrap_or_else(|error| panic!("{error:#}")));
        &ALL
    }

    /// JDK 17 if it is available, and otherwise the newest.
    pub fn primary() -> &'static Self {
        Self::all().iter().find(|jdk| jdk.release == PRIMARY_RELEASE).unwrap_or(Self::newest())
    }

    /// The JDK whose classes run on all.
    pub fn oldest() -> &'static Self {
        &Self::all()[0]
    }

    /// The JDK of the latest release.
    pub fn newest() -> &'static Self {
        &Self::all()[Self::all().len() - 1]
    }

    /// Runs `test` on each JDK until it fails, and names that one.
    pub fn each(test: impl Fn(&'static Self) -> Result<()>) -> Result<()> {
        Self::all().iter().try_for_each(|jdk| test(jdk).with_context(|| jdk.to_string()))
    }

    /// `javac`, set to start quickly.
    pub fn javac(&self) -> Command {
        let mut javac = self.command(self.tool("javac"));
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8"]);
        javac
    }

    /// The path of `java`, `javac` or another of the JDK's programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// A command with no standard input, in an environment that names this JDK and adds nothing to it.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        command_for(&self.home, program)
    }
}

impl fmt::Display for Jdk {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "jdk{}", self.release)
    }
}

fn command_for(home: &Path, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env("JAVA_HOME", home).stdin(Stdio::null());
    for variable in JVM_VARIABLES {
        command.env_remove(variable);
    }
    command
}

fn discover() -> Result<Vec<Jdk>> {
    let homes: Vec<_> = match env::var_os("WIRETAP_JDKS") {
        Some(list) => env::split_paths(&list).collect(),
        None => default_home().into_iter().chain(cached_homes()).collect(),
    };
    let mut jdks = homes.iter().map(|home| Jdk::at(home)).collect::<Result<Vec<_>>>()?;
    ensure!(!jdks.is_empty(), "no JDK found: run tests/run, or set WIRETAP_JDKS");
    jdks.sort_by_key(|jdk| jdk.release);
    jdks.dedup_by_key(|jdk| jdk.release);
    Ok(jdks)
}

fn default_home() -> Option<PathBuf> {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).or_else(|| {
        let javac =
            env::split_paths(&env::var_os("PATH")?).find_map(|bin| bin.join("javac").canonicalize().ok());
        Some(javac?.ancestors().nth(2)?.to_owned())
    })
}

/// The JDKs in the conda prefixes of `tests/install`. JDK 8 is the prefix itself; later ones lie inside it.
fn cached_homes() -> Vec<PathBuf> {
    let Ok(prefixes) = fs::read_dir(cache_dir().join("wiretap-jdks")) else { return Vec::new() };
    let home_in = |prefix: PathBuf| {
        [prefix.join("lib/jvm"), prefix].into_iter().find(|home| home.join("bin/javac").is_file())
    };
    prefixes.flatten().filter_map(|entry| home_in(entry.path())).collect()
}

fn release_in(banner: &str) -> Option<u32> {
    let (_, version) = banner.split_once("version \"")?;
    let version = version.strip_prefix("1.").unwrap_or(version);
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
