//! Finds the source of a frame, and quotes it.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::{env, fs, io};

use crate::Frame;

/// Where build tools keep packages, below a module's folder.
const LAYOUTS: [&str; 8] = [
    "src/main/java",
    "src/test/java",
    "src/main/kotlin",
    "src/test/kotlin",
    "src/main/scala",
    "src/test/scala",
    "src",
    "test",
];
/// Folders that hold no module.
const SKIPPED: [&str; 5] = ["build", "node_modules", "out", "src", "target"];
/// The search for modules is bounded, since the working folder may be anything.
const MODULE_DEPTH: usize = 3;
const MOST_FOLDERS: usize = 2000;
const MOST_MEBIBYTES: u64 = 16;

// The flag of every command that quotes source lines. A doc comment would become their help.
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct SourcePath {
    /// Source roots or project folders, separated by colons, from which to quote lines [default: .]
    #[arg(long, value_name = "DIRS")]
    source_path: Vec<OsString>,
}

impl SourcePath {
    /// Fails if a named folder is not there.
    pub fn open(&self) -> io::Result<Sources> {
        let folders: Vec<PathBuf> = self.source_path.iter().flat_map(env::split_paths).collect();
        if let Some(missing) = folders.iter().find(|folder| !or_here(folder).is_dir()) {
            let message = format!("--source-path: {} is not a folder", missing.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        Ok(if folders.is_empty() { Sources::new([PathBuf::new()]) } else { Sources::new(folders) })
    }
}

/// A source file that was found.
#[derive(Debug)]
pub struct SourceFile {
    /// It begins with the folder in which it was looked for.
    pub path: PathBuf,
    /// Without their ends.
    pub lines: Vec<String>,
}

impl SourceFile {
    fn read(path: PathBuf) -> Option<SourceFile> {
        let text = path.is_file().then(|| wiretap_text::read(&path, MOST_MEBIBYTES))?.ok()?;
        Some(SourceFile { path, lines: wiretap_text::lines(&text).map(str::to_owned).collect() })
    }

    /// The line of this number, counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines.get(number.checked_sub(1)? as usize).map(String::as_str)
    }
}

/// The sources below some folders. Each file is read once, when first asked for. The default finds none.
#[derive(Debug, Default)]
pub struct Sources {
    folders: Vec<PathBuf>,
    roots: OnceCell<Vec<PathBuf>>,
    files: RefCell<HashMap<String, Option<Rc<SourceFile>>>>,
}

impl Sources {
    /// Each folder is a source root, or a project whose modules are laid out as Maven's and Gradle's are.
    pub fn new(folders: impl IntoIterator<Item = PathBuf>) -> Sources {
        Sources { folders: folders.into_iter().collect(), ..Sources::default() }
    }

    /// The file that `frame` lies in.
    pub fn file(&self, frame: &Frame) -> Option<Rc<SourceFile>> {
        self.find(frame.relative_path()?)
    }

    fn find(&self, path: String) -> Option<Rc<SourceFile>> {
        let roots =
            self.roots.get_or_init(|| self.folders.iter().flat_map(|folder| roots_in(folder)).collect());
        let find =
            |path: &String| roots.iter().find_map(|root| SourceFile::read(root.join(path))).map(Rc::new);
        self.files.borrow_mut().entry(path).or_insert_with_key(find).clone()
    }

    /// The line of `frame`, trimmed. Show it through [`Printable`](crate::printable::Printable).
    pub fn quote(&self, frame: &Frame) -> Option<String> {
        self.quote_file(&frame.relative_path()?, frame.line?)
    }

    /// The same for a path. One that leads out of the folders has no lines.
    pub fn quote_file(&self, path: &str, line: u32) -> Option<String> {
        let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        Some(is_inside.then(|| self.find(path.into()))??.line(line)?.trim().replace('\t', " "))
    }
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// `project` itself, then the source roots of its modules, the nearest first.
fn roots_in(project: &Path) -> Vec<PathBuf> {
    let mut roots = vec![project.to_owned()];
    let mut modules = VecDeque::from([(project.to_owned(), 0)]);
    for _ in 0..MOST_FOLDERS {
        let Some((module, depth)) = modules.pop_front() else { break };
        roots.extend(LAYOUTS.iter().map(|layout| module.join(layout)).filter(|root| root.is_dir()));
        if depth < MODULE_DEPTH && modules.len() < MOST_FOLDERS {
            modules.extend(subfolders(&module).into_iter().map(|name| (module.join(name), depth + 1)));
        }
    }
    roots
}

fn subfolders(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(or_here(folder)).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.') && !SKIPPED.contains(&name.as_str()))
        .collect();
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quote(path: &str, content: &[u8], line: u32) -> Option<String> {
        let project = tempfile::tempdir().unwrap();
        let path = project.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        Sources::new([project.path().to_owned()]).quote(&Frame::new("a/B$C", "f", Some("B.java"), Some(line)))
    }

    #[test]
    fn finds_roots_and_modules_but_no_other_package() {
        for path in ["a/B.java", "src/a/B.java", "core/api/src/test/java/a/B.java"] {
            assert_eq!(quote(path, b"one\n\ttwo();  \n", 2).as_deref(), Some("two();"), "{path}");
        }
        assert_eq!(quote("b/B.java", b"one\n", 1), None);
        assert_eq!(quote("a/B.java", b"one\n", 2), None);
    }

    #[test]
    fn reads_any_line_end_and_byte_order_mark() {
        assert_eq!(quote("a/B.java", b"\xef\xbb\xbfone\r\n", 1).as_deref(), Some("one"));
        assert_eq!(quote("a/B.java", b"one\r\ntwo\rthree", 3).as_deref(), Some("three"));
        assert_eq!(quote("a/B.java", b"\xff\xfea\0\n\0b\0", 2).as_deref(), Some("b"));
    }

    #[test]
    fn a_missing_folder_is_an_error() {
        let flag = SourcePath { source_path: vec![".:no-such-folder".into()] };
        assert_eq!(flag.open().unwrap_err().to_string(), "--source-path: no-such-folder is not a folder");
    }
}
