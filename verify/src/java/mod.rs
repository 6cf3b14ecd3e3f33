//! JVM bytecode, with SV-COMP's conventions for inputs and properties.

mod arguments;
mod emitter;
mod evidence;
mod harness;
mod lambdas;
mod method;
mod models;
mod operations;
mod program;
mod reflection;
mod replay;
mod stack;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wiretap_bytecode::access::BRIDGE;
use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Class, ClassPath, Jdk, Method, Origin};

pub use replay::JavaRun;

use crate::deadline::Deadline;
use crate::engine::Input;
use crate::ir::Program;
use crate::{Counterexample, Error, Position, Subject, files};
use arguments::Shape;

/// What must never happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// An `assert` fails. Other exceptions only end the run.
    Assertions,
    /// A `RuntimeException` is not caught.
    Exceptions,
}

impl Property {
    /// Reads one of SV-COMP's `.prp` files.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (text, all) = (files::read(path)?, [Self::Assertions, Self::Exceptions]);
        let is_stated = |property: &Self| {
            text.split_whitespace().collect::<String>() == property.specification().replace(' ', "")
        };
        all.into_iter().find(is_stated).ok_or_else(|| {
            let [first, second] = all.map(Self::specification);
            Error::Invalid(format!("{} holds neither `{first}` nor `{second}`", path.display()))
        })
    }

    fn specification(self) -> &'static str {
        match self {
            Self::Assertions => "CHECK( init(Main.main()), LTL(G assert) )",
            Self::Exceptions => "CHECK(init(Main.main()), LTL(G ! uncaught(java.lang.RuntimeException)))",
        }
    }

    fn exception(self) -> &'static str {
        match self {
            Self::Assertions => "java.lang.AssertionError",
            Self::Exceptions => "java.lang.RuntimeException",
        }
    }
}

/// Where a Java program starts.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    /// At the `main` of this class, with no arguments.
    Main(&'a str),
    /// At `Class.name` or `Class.name(descriptor)`, with any arguments.
    Method(&'a str),
}

/// Class files, an entry and a property.
pub struct Bytecode {
    classes: ClassPath,
    class_path: OsString,
    jdk: Jdk,
    class: Class,
    method: Method,
    /// None for `main`.
    shapes: Option<Vec<Shape>>,
    property: Property,
    sources: Vec<PathBuf>,
    /// Holds compiled sources, and what a replay needs.
    scratch: TempDir,
}

fn scratch_folder() -> Result<TempDir, Error> {
    TempDir::with_prefix("wiretap-verify-").map_err(files::failed("write in", &std::env::temp_dir()))
}

impl Bytecode {
    /// The variable that `javac` and replays get. In the C locale, a JVM opens no path that is not ASCII.
    pub const LOCALE: (&str, &str) = ("LC_ALL", "C.UTF-8");

    /// Opens the classes on a class path, and those of the JDK in `JAVA_HOME` or on the `PATH`.
    pub fn open(class_path: &OsStr, entry: Entry, property: Property) -> Result<Self, Error> {
        Self::link(class_path.into(), entry, property, scratch_folder()?)
    }

    /// Compiles Java files, and those in folders. They may use `Verifier` without bringing it along.
    ///
    /// A single file that lacks the main class starts at the class that it is named after.
    pub fn compile(inputs: &[PathBuf], entry: Entry, property: Property) -> Result<Self, Error> {
        let mut sources = Vec::new();
        for input in inputs {
            for found in walkdir::WalkDir::new(input).follow_links(true).sort_by_file_name() {
                let path = found.map_err(|error| files::failed("read", input)(error.into()))?.into_path();
                sources.extend(
                    path.extension()
                        .is_some_and(|extension| extension == "java")
                        .then(|| Path::new(".").join(path)),
                );
            }
        }
        if sources.is_empty() {
            return Err(Error::Invalid("the task names no Java or OOX file".into()));
        }
        let (scratch, javac) = (scratch_folder()?, Jdk::find()?.home.join("bin/javac"));
        let classes = scratch.path().join("classes");
        replay::install_shim(&classes)?;
        let mut command = Command::new(&javac);
        command.envs([Self::LOCALE]).args([
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-g",
            "-nowarn",
            "-proc:none",
            "-encoding",
            "UTF-8",
        ]);
        let output = command.arg("-cp").arg(&classes).arg("-d").arg(&classes).args(&sources).output();
        let output = output.map_err(files::failed("start", &javac))?;
        if !output.status.success() {
            return Err(Error::Javac { messages: String::from_utf8_lossy(&output.stderr).into() });
        }
        let namesake = if let [file] = inputs { class_named_after(file, &classes) } else { None };
        let entry = match (entry, &namesake) {
            (Entry::Main(class), Some(namesake)) if !classes.join(class).with_extension("class").exists() => {
                Entry::Main(namesake)
            }
            _ => entry,
        };
        Ok(Self { sources, ..Self::link(classes.into(), entry, property, scratch)? })
    }

    fn link(class_path: OsString, entry: Entry, property: Property, scratch: TempDir) -> Result<Self, Error> {
        let jdk = Jdk::find()?;
        let classes = ClassPath::open(&class_path, Some(jdk.clone()))?;
        let (class, name, descriptor) = match entry {
            Entry::Main(class) => (class, "main", "([Ljava/lang/String;)V"),
            Entry::Method(method) => {
                let (path, descriptor) = method.split_at(method.find('(').unwrap_or(method.len()));
                let parts = path
                    .rsplit_once('.')
                    .ok_or_else(|| Error::Invalid(format!("expected Class.method, found {method}")))?;
                (parts.0, parts.1, descriptor)
            }
        };
        let class = classes.load(class.replace('.', "/").as_bytes())?;
        if class.origin == Origin::Jdk {
            return Err(Error::Invalid(format!("{class} is the JDK's, and not on the class path")));
        }
        let method = find_method(class, name, descriptor)?;
        let shapes = match entry {
            Entry::Main(_) if method.is_static() => None,
            Entry::Main(_) => return Err(Error::Invalid(format!("{method} is not static"))),
            Entry::Method(_) => {
                let shapes = Shape::of_call(&classes, class, method);
                Some(shapes.ok_or_else(|| {
                    Error::Invalid(format!("no instance of {class} can be made to call {name} on"))
                })?)
            }
        };
        Ok(Self { classes, class_path, jdk, class, method, shapes, property, sources: Vec::new(), scratch })
    }
}

/// The internal name of the class below `classes` that has the name of `source`.
fn class_named_after(source: &Path, classes: &Path) -> Option<String> {
    let mut files = walkdir::WalkDir::new(classes).into_iter().flatten();
    let file =
        files.find(|file| file.file_type().is_file() && file.path().file_stem() == source.file_stem())?;
    Some(file.path().strip_prefix(classes).ok()?.with_extension("").to_str()?.into())
}

/// The one method with this name whose descriptor starts so.
fn find_method(class: Class, name: &str, descriptor: &str) -> Result<Method, Error> {
    let fits = |method: &Method| {
        method.name == name.as_bytes()
            && method.descriptor.starts_with(descriptor.as_bytes())
            && !method.is(BRIDGE)
    };
    let mut declared = class.lineage().map(|class| class.methods().filter(fits).collect::<Vec<_>>());
    match &declared.find(|methods| !methods.is_empty() && !name.starts_with('<')).unwrap_or_default()[..] {
        [] => Err(Error::Invalid(format!("{class} has no method {name}{descriptor}"))),
        [method] => Ok(*method),
        several => {
            let names: Vec<_> =
                several.iter().map(|method| format!("{method}{}", decode_utf8(method.descriptor))).collect();
            Err(Error::Invalid(format!("{class}.{name} is overloaded: name one of {}", names.join(", "))))
        }
    }
}

impl Subject for Bytecode {
    fn program(&self) -> Box<dyn Program + '_> {
        Box::new(program::JavaProgram::new(self))
    }

    fn replay(
        &self,
        inputs: &[Input],
        position: Position,
        deadline: &Deadline,
    ) -> Result<Counterexample, String> {
        self.confirm(inputs, position, deadline)
    }
}
