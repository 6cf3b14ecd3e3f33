//! Compiles one source file, once for each text and compiler.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::paths::target_dir;
use crate::{Jdk, Run};

/// Returns a folder that holds just the classes of `source`, whose public class is `name`.
///
/// There is no `-g`: without the names of locals, the message of a NullPointerException quotes slot numbers,
/// which exposes an agent that renumbers them.
pub fn classes(jdk: &Jdk, name: &str, source: &str, jars: &[String]) -> Result<PathBuf> {
    classes_by(jdk.javac(), jdk, &format!("{name}.java"), source, jars)
}

/// The same for any compiler that takes `-cp` and `-d`. `version` tells builds of one compiler apart.
pub fn classes_by(
    mut compiler: Command,
    version: impl Hash,
    file_name: &str,
    source: &str,
    jars: &[String],
) -> Result<PathBuf> {
    let mut key = DefaultHasher::new();
    (version, source, jars, compiler.get_args().collect::<Vec<_>>()).hash(&mut key);
    let cache = target_dir().join("java-cases");
    let entry = cache.join(format!("{file_name}-{:016x}", key.finish()));
    if entry.is_dir() {
        return Ok(entry);
    }

    fs::create_dir_all(&cache)?;
    let staging = TempDir::new_in(&cache)?;
    let (file, fresh) = (staging.path().join(file_name), staging.path().join("classes"));
    fs::write(&file, source)?;
    fs::create_dir(&fresh)?;
    compiler.current_dir(&staging).args(["-cp", &jars.join(":"), "-d"]).args([&fresh, &file]).succeed()?;
    match fs::rename(&fresh, &entry) {
        // If the entry exists, another test has filled it meanwhile, and either copy will do.
        Err(error) if !entry.is_dir() => Err(error.into()),
        _ => Ok(entry),
    }
}
