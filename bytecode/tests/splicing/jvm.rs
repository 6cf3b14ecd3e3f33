//! The JDK in `JAVA_HOME` or on the `PATH`, running `Harness.java`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, str};

use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// A class file and its name in a jar.
pub type Entry = (String, Vec<u8>);

pub static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).unwrap_or_else(|| {
        let path = env::var_os("PATH").unwrap_or_default();
        let javac = env::split_paths(&path).find_map(|folder| folder.join("javac").canonicalize().ok());
        javac.expect("these tests need a JDK in JAVA_HOME or on the PATH").ancestors().nth(2).unwrap().into()
    })
});

static HARNESS: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bytecode-harness");
    fs::create_dir_all(&classes).unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/splicing/Harness.java");
    output(Command::new(HOME.join("bin/javac")).arg("-d").arg(&classes).arg(source));
    classes
});

/// Asserts that the JVM accepts each class whose original it accepts, and returns how many it linked.
pub fn verify(rewritten: &[Entry], original: &Path) -> usize {
    let report = output(harness("verify").arg(write_jar(rewritten).path()).arg(original));
    report.parse().unwrap_or_else(|_| panic!("rejected from {}:\n{report:.4000}", original.display()))
}

/// What `Sample.run(int)` does for 0, 1 and 2, such as `7 7 ArithmeticException:12 escapes=1`.
pub fn run(class: &[u8]) -> String {
    output(harness("run").arg(write_jar(&[("Sample.class".into(), class.into())]).path()))
}

pub fn read_jar(path: &Path) -> Vec<Entry> {
    let mut jar = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut classes = Vec::new();
    for index in 0..jar.len() {
        let mut file = jar.by_index(index).unwrap();
        let name = str::from_utf8(file.name_raw()).unwrap().to_owned();
        if name.ends_with(".class") && !name.starts_with("META-INF/") && name != "module-info.class" {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).unwrap();
            classes.push((name, bytes));
        }
    }
    classes
}

fn write_jar(classes: &[Entry]) -> NamedTempFile {
    let mut jar = ZipWriter::new(NamedTempFile::new().unwrap());
    for (name, bytes) in classes {
        jar.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap()
}

fn harness(command: &str) -> Command {
    let mut java = Command::new(HOME.join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
        .arg(&*HARNESS)
        .args(["Harness", command]);
    java
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {:.4000}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}
