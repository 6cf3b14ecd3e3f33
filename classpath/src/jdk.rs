//! Where the JDK keeps its own classes.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Error, Result};

/// The boot class path of JDK 8.
const BOOT_JARS: [&str; 4] = ["rt.jar", "jsse.jar", "jce.jar", "charsets.jar"];

/// An installed JDK or JRE, of version 8 or later.
#[derive(Clone, Debug)]
pub struct Jdk {
    /// The folder that holds `bin/java`.
    pub home: PathBuf,
    /// The feature release, such as 8 or 21.
    pub release: u32,
    pub(crate) roots: Vec<PathBuf>,
}

impl Jdk {
    /// The JDK in `JAVA_HOME`, or else the one whose `java` is on the `PATH`.
    pub fn find() -> Result<Self> {
        if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            return Self::at(home.as_ref());
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let mut launchers =
            env::split_paths(&path).filter_map(|folder| folder.join("java").canonicalize().ok());
        launchers.find_map(|java| Self::at(java.ancestors().nth(2)?).ok()).ok_or(Error::NoJdk)
    }

    /// The JDK installed in `home`.
    pub fn at(home: &Path) -> Result<Self> {
        let image = home.join("lib/modules");
        if image.is_file() {
            return Ok(Self { home: home.into(), release: release(home).unwrap_or(9), roots: vec![image] });
        }
        let libraries = ["jre/lib", "lib"].map(|folder| home.join(folder));
        let library = libraries.iter().find(|folder| folder.join(BOOT_JARS[0]).is_file());
        let library = library.ok_or_else(|| Error::NotAJdk { home: home.into() })?;
        let roots = BOOT_JARS.iter().map(|jar| library.join(jar)).filter(|jar| jar.is_file()).collect();
        Ok(Self { home: home.into(), release: 8, roots })
    }
}

fn release(home: &Path) -> Option<u32> {
    let text = fs::read_to_string(home.join("release")).ok()?;
    let version = text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
    version.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u8>().ok().map(u32::from)
}
