//! Jars, and what their manifests say about finding classes.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use parking_lot::Mutex;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::root::read_limited;

const VERSIONS: &str = "META-INF/versions/";

pub(crate) struct Jar {
    archive: Mutex<ZipArchive<BufReader<File>>>,
    manifest: String,
    /// The folders in which to look for a class, best first. The last is the top.
    prefixes: Vec<String>,
}

impl Jar {
    /// Opens a jar as a JVM of the given feature release sees it.
    pub fn open(path: &Path, release: u32) -> io::Result<Self> {
        let archive = Mutex::new(ZipArchive::new(BufReader::new(File::open(path)?))?);
        let mut jar = Self { archive, manifest: String::new(), prefixes: vec![String::new()] };
        let manifest = jar.read("META-INF/MANIFEST.MF")?.unwrap_or_default();
        jar.manifest = String::from_utf8_lossy(&manifest).replace("\r\n", "\n").replace("\n ", "");
        if jar.attribute("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            jar.prefixes.splice(..0, (9..=release).rev().map(|version| format!("{VERSIONS}{version}/")));
        }
        Ok(jar)
    }

    /// The value of one of the manifest's main attributes.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let main_section = self.manifest.lines().take_while(|line| !line.is_empty());
        let mut attributes = main_section.filter_map(|line| line.split_once(':'));
        attributes.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let mut archive = self.archive.lock();
        for prefix in &self.prefixes {
            match archive.by_name(&format!("{prefix}{name}")) {
                Ok(file) => {
                    let size = file.size();
                    return read_limited(file, size).map(Some);
                }
                Err(ZipError::FileNotFound) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    pub fn files(&self) -> Vec<String> {
        let archive = self.archive.lock();
        let visible = |name: &str| self.prefixes.iter().find_map(|it| name.strip_prefix(it).map(Into::into));
        archive.file_names().filter_map(|name| visible(&name.ok()?)).collect()
    }
}
