//! The options that say where classes and their protocols are.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use wiretap_classpath::{Class, ClassPath, Jdk};
use wiretap_history::History;
use wiretap_protocols::{Catalogue, Search};

/// Where Tropicode keeps its settings, below the home folder.
const DEFAULT_FOLDER: &str = ".tropicode/protocols";
const DEFAULT_IGNORE_FILE: &str = ".tropicode/.tropicodeignore";

/// Where classes and their protocols are.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Classes {
    /// Folders and jars, separated by colons [default: a history's own, or else CLASSPATH, or else .]
    #[arg(long, visible_alias = "cp", alias = "classpath", value_name = "PATH")]
    class_path: Option<OsString>,
    /// Add protocols for the JDK's iterators, streams, readers, writers, JDBC and locks
    #[arg(long)]
    jdk_protocols: bool,
    /// Folders of files such as pkg/Name.protocol, separated by colons, searched before ~/.tropicode/protocols
    #[arg(short = 'p', long, value_name = "DIRS")]
    protocol_path: Vec<OsString>,
    /// Do not search ~/.tropicode/protocols
    #[arg(long)]
    ignore_default_protocol_directory: bool,
    /// A file of regular expressions for classes to leave alone [default: ~/.tropicode/.tropicodeignore]
    #[arg(short = 'i', long, value_name = "FILE")]
    ignore_file_location: Option<PathBuf>,
}

impl Classes {
    /// Those that a history names.
    pub fn of_a_run(jdk_protocols: bool) -> Self {
        Self { jdk_protocols, ..Self::default() }
    }

    /// A history supplies the JDK, if that is still there, and the class path unless one is given.
    pub fn open(&self, history: Option<&History>) -> Result<Catalogue> {
        let launch = history.map(|history| &history.header().launch);
        let jdk = launch.and_then(|launch| Jdk::at(&launch.java_home).ok()).map_or_else(Jdk::find, Ok)?;
        let entries: Vec<_> = match (&self.class_path, launch) {
            (Some(path), _) => env::split_paths(path).collect(),
            (None, Some(launch)) => {
                let entries = env::split_paths(&launch.class_path).map(|entry| launch.directory.join(entry));
                entries.filter(|entry| entry.exists()).collect()
            }
            (None, None) => env::split_paths(&env::var_os("CLASSPATH").unwrap_or_default()).collect(),
        };
        let mut folders: Vec<_> = self.protocol_path.iter().flat_map(env::split_paths).collect();
        if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
            bail!("-p: {} is not a folder", missing.display());
        }
        let at_home = |path| env::home_dir().map(|home| home.join(path)).filter(|path| path.exists());
        folders.extend(at_home(DEFAULT_FOLDER).filter(|_| !self.ignore_default_protocol_directory));
        let ignore_file = self.ignore_file_location.clone().or_else(|| at_home(DEFAULT_IGNORE_FILE));
        let search = Search { folders, ignore_file, jdk_protocols: self.jdk_protocols };
        Catalogue::new(ClassPath::of(entries, Some(jdk))?, search)
    }
}

/// A class, by its name with dots or slashes.
pub fn load(catalogue: &Catalogue, name: &str) -> Result<Class> {
    Ok(catalogue.classes().load(name.replace('.', "/").as_bytes())?)
}
