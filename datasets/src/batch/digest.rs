//! Tells whether a program's inputs have changed, by their content.

use std::env;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use twox_hash::XxHash64;
use wiretap_history::OPTION_VARIABLES;
use wiretap_recorders::rows::ClassSource;

use super::class_path;
use crate::corpus::Program;
use crate::run::read_table;

/// How many digests are remembered, for the libraries that programs share.
const REMEMBERED: usize = 512;

/// Which files of a folder count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach {
    Everything,
    /// Class files and jars, for a folder that programs also write to.
    Code,
    /// The jars directly in it, for a wildcard.
    Jars,
}

/// Computes digests. They guard against accidents, and are not cryptographic.
pub struct Digests {
    /// The collection's own folder, which is no input wherever it lies.
    results: Option<(u64, u64)>,
    /// By path, reach, size and time of change.
    known: FxHashMap<(PathBuf, Reach, u64, i64, i64), u64>,
}

impl Digests {
    /// For a collection in the folder `results`.
    pub fn new(results: &Path) -> Digests {
        Digests { results: identity(results), known: FxHashMap::default() }
    }

    /// The digest of what is known before a run: the settings, the JDK, the class path and the declared inputs.
    pub fn of_inputs(&mut self, program: &Program, options: &[String]) -> String {
        let variables = OPTION_VARIABLES.map(|name| env::var(name).ok());
        let settings = (env!("CARGO_PKG_VERSION"), program, options, variables, java_version(&program.java));
        let mut hasher = XxHash64::default();
        hasher.write(&serde_json::to_vec(&settings).unwrap_or_default());
        for path in [&program.java].into_iter().chain(&program.stdin).chain(&program.inputs) {
            hasher.write_u64(self.of_path(path, Reach::Everything));
        }
        let directory = program.directory.as_deref().unwrap_or(Path::new(""));
        let directory_and_above: Vec<_> = directory.ancestors().filter_map(identity).collect();
        for entry in class_path::entries(&program.args, directory) {
            let is_written_to = identity(&entry).is_some_and(|it| directory_and_above.contains(&it));
            hasher.write_u64(match entry.parent() {
                Some(folder) if entry.ends_with("*") => self.of_path(folder, Reach::Jars),
                _ => self.of_path(&entry, if is_written_to { Reach::Code } else { Reach::Everything }),
            });
        }
        format!("{:016x}", hasher.finish())
    }

    /// The digest of the files that the arguments name, and of the jars that the run in `results` loaded. It is
    /// taken after the run, as such a file may be the program's output.
    pub fn of_files_used(&mut self, program: &Program, results: &Path) -> u64 {
        let named = program.directory.iter().flat_map(|directory| {
            let values =
                program.args.iter().map(|arg| arg.split_once('=').map_or(&**arg, |(_, value)| value));
            values.map(|value| directory.join(value.trim_start_matches('@')))
        });
        let sources = read_table::<ClassSource>(results).ok().flatten().unwrap_or_default();
        let loaded = sources.iter().filter_map(|row| row.source.strip_prefix("file:"));
        let loaded = loaded.map(|path| PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy()));
        let mut files: Vec<_> = named.chain(loaded).collect();
        files.sort();
        files.dedup();
        let mut hasher = XxHash64::default();
        for file in files.iter().filter(|file| file.is_file()) {
            hasher.write_u64(self.of_path(file, Reach::Everything));
        }
        hasher.finish()
    }

    /// What cannot be read has the digest of nothing; the program will say whether it matters.
    fn of_path(&mut self, path: &Path, reach: Reach) -> u64 {
        let Ok(found) = path.metadata() else { return 0 };
        let key = (path.to_owned(), reach, found.len(), found.ctime(), found.ctime_nsec());
        if let Some(&digest) = self.known.get(&key) {
            return digest;
        }
        let mut hasher = XxHash64::default();
        if found.is_dir() {
            self.add_folder(path, reach, &mut Vec::new(), &mut hasher);
        } else if found.is_file() {
            add_file(path, &mut hasher);
        }
        if self.known.len() == REMEMBERED {
            self.known.clear();
        }
        *self.known.entry(key).or_insert(hasher.finish())
    }

    /// `above` are the folders on the way here, to which a link may lead back.
    fn add_folder(&self, folder: &Path, reach: Reach, above: &mut Vec<(u64, u64)>, hasher: &mut XxHash64) {
        let Some(this) = identity(folder).filter(|it| Some(*it) != self.results && !above.contains(it))
        else {
            return;
        };
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        above.push(this);
        for path in paths {
            let is_a = |kind| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
            let counts = reach == Reach::Everything || is_a("jar") || reach == Reach::Code && is_a("class");
            if reach != Reach::Jars && path.is_dir() {
                self.add_folder(&path, reach, above, hasher);
            } else if counts && path.is_file() {
                hasher.write(path.as_os_str().as_bytes());
                add_file(&path, hasher);
            }
        }
        above.pop();
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|found| (found.dev(), found.ino()))
}

fn add_file(path: &Path, hasher: &mut XxHash64) {
    let Ok(mut file) = File::open(path) else { return };
    let mut buffer = [0; 1 << 15];
    while let Ok(length @ 1..) = file.read(&mut buffer) {
        hasher.write(&buffer[..length]);
    }
}

/// The version in the `release` file of a launcher's JDK. JDK 8 may keep its launcher a level deeper, in `jre`.
pub fn java_version(java: &Path) -> Option<String> {
    let java = java.canonicalize().ok()?;
    let release =
        java.ancestors().skip(2).take(2).find_map(|home| fs::read_to_string(home.join("release")).ok())?;
    let value = |key| release.lines().find_map(|line| line.strip_prefix(key));
    Some(value("JAVA_RUNTIME_VERSION=").or_else(|| value("JAVA_VERSION="))?.trim_matches('"').into())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_the_content_of_inputs_counts() {
        let top = tempfile::tempdir().unwrap();
        let program = Program {
            name: "p".into(),
            java: "java".into(),
            args: ["-cp", ".:lib/*:classes", "Main"].map(Into::into).into(),
            directory: Some(top.path().into()),
            stdin: Some(top.path().join("input")),
            timeout: Duration::from_secs(1),
            memory: None,
            inputs: Vec::new(),
        };
        for folder in ["lib", "classes", "out"] {
            fs::create_dir(top.path().join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("..", top.path().join("lib/up")).unwrap();
        let digest = || Digests::new(&top.path().join("out")).of_inputs(&program, &[]);
        for (file, content, counts) in [
            ("Main.class", "1", true),
            ("Main.class", "1", false),
            ("Main.class", "2", true),
            ("lib/a.jar", "1", true),
            ("classes/settings.xml", "1", true),
            ("input", "1", true),
            ("report.txt", "1", false),
            ("out/Generated.class", "1", false),
        ] {
            let before = digest();
            fs::write(top.path().join(file), content).unwrap();
            assert_eq!(digest() != before, counts, "{file}");
        }
    }
}
