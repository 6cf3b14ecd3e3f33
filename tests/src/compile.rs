//! Compiles one Java file, once for each text and JDK.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use crate::paths::target_dir;
use crate::{Jdk, Run};

/// There is no `-g`: without the names of locals, the message of a NullPointerException quotes slot numbers,
/// which exposes an agent that renumbers them.
const JAVAC_OPTIONS: [&str; 5] =
    ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8"];

/// Returns a folder that holds just the classes of `source`, whose public class is `name`.
pub fn classes(jdk: &Jdk, name: &str, source: &str, jars: &[String]) -> Result<PathBuf> {
    let mut key = DefaultHasher::new();
    (jdk, source, jars, JAVAC_OPTIONS).hash(&mut key);
    let cache = target_dir().join("java-cases");
    let entry = cache.join(format!("{name}-{jdk}-{:016x}", key.finish()));
    if entry.is_dir() {
        return Ok(entry);
    }

    fs::create_dir_all(&cache)?;
    let staging = TempDir::new_in(&cache)?;
    let (file, fresh) = (staging.path().join(format!("{name}.java")), staging.path().join("classes"));
    fs::write(&file, source)?;
    fs::create_dir(&fresh)?;
    let mut javac = jdk.command(jdk.tool("javac"));
    javac
        .current_dir(&staging)
        .args(JAVAC_OPTIONS)
        .args(["-cp", &jars.join(":"), "-d"])
        .args([&fresh, &file]);
    javac.succeed()?;
    match fs::rename(&fresh, &entry) {
        // If the entry exists, another test has filled it meanwhile, and either copy will do.
        Err(error) if !entry.is_dir() => Err(error.into()),
        _ => Ok(entry),
    }
}
