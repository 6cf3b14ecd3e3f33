//! One place that holds class files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::image::Image;
use crate::jar::Jar;
use crate::{Error, Origin, Result};

/// The largest class file, manifest or image index that is read.
pub(crate) const MAX_FILE_SIZE: u64 = 64 << 20;

/// A folder, a jar or an image. It is opened when first needed.
pub(crate) struct Root {
    pub path: PathBuf,
    pub origin: Origin,
    release: u32,
    store: OnceLock<Result<Store>>,
}

enum Store {
    Folder,
    Jar(Jar),
    Image(Image),
}

impl Root {
    pub fn new(path: PathBuf, origin: Origin, release: u32) -> Self {
        Self { path, origin, release, store: OnceLock::new() }
    }

    /// The file called `name`, such as `a/B.class`.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let bytes = match self.store()? {
            Store::Folder => match File::open(self.path.join(name)) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    Ok(None)
                }
                opened => opened.and_then(|file| read_limited(file, 0)).map(Some),
            },
            Store::Jar(jar) => jar.read(name),
            Store::Image(image) => image.read(name),
        };
        bytes.map_err(|error| Error::unreadable(&self.path.join(name), error))
    }

    /// The names of the files in a folder or a jar.
    pub fn files(&self) -> Result<Vec<String>> {
        match self.store()? {
            Store::Folder => files_under(&self.path).map_err(|error| Error::unreadable(&self.path, error)),
            Store::Jar(jar) => Ok(jar.files()),
            Store::Image(_) => Ok(Vec::new()),
        }
    }

    /// The value of an attribute in a jar's manifest.
    pub fn attribute(&self, name: &str) -> Result<Option<&str>> {
        Ok(if let Store::Jar(jar) = self.store()? { jar.attribute(name) } else { None })
    }

    fn store(&self) -> Result<&Store> {
        let open = || match fs::metadata(&self.path)? {
            metadata if metadata.is_dir() => Ok(Store::Folder),
            metadata if !metadata.is_file() => Err(io::Error::other("neither a folder nor a jar")),
            _ if self.origin == Origin::Jdk && self.path.ends_with("modules") => {
                Image::open(&self.path).map(Store::Image)
            }
            _ => Jar::open(&self.path, self.release).map(Store::Jar),
        };
        let store = self.store.get_or_init(|| open().map_err(|error| Error::unreadable(&self.path, error)));
        store.as_ref().map_err(Clone::clone)
    }
}

pub(crate) fn read_limited(reader: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_size.min(MAX_FILE_SIZE) as usize);
    if reader.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("larger than {} MB", MAX_FILE_SIZE >> 20)));
    }
    Ok(bytes)
}

fn files_under(top: &Path) -> io::Result<Vec<String>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![String::new()], FxHashSet::default());
    while let Some(folder) = folders.pop() {
        // A symbolic link can lead back up.
        if !seen.insert(top.join(&folder).canonicalize()?) {
            continue;
        }
        for entry in fs::read_dir(top.join(&folder))? {
            let entry = entry?;
            let own_name = entry.file_name().to_string_lossy().into_owned();
            if !entry.path().is_dir() {
                files.push(format!("{folder}{own_name}"));
            } else if !own_name.contains('.') {
                // No package has a dot in its name, and a home folder has many folders that do.
                folders.push(format!("{folder}{own_name}/"));
            }
        }
    }
    Ok(files)
}

/// The jars in a folder, in the order of their names.
pub(crate) fn jars_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut jars = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    jars.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")));
    jars.sort();
    Ok(jars)
}
