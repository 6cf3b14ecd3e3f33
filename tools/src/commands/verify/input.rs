//! Which program is verified, and for what.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use wiretap_verify::{Bytecode, Dialect, Entry, Oox, Property, Target, Task};

#[derive(clap::Args)]
pub struct Input {
    /// FILE.oox, FILE.java or TASK.yml; with --class-path, the main class [default: Main]
    #[arg(value_name = "PROGRAM", required_unless_present = "class_path")]
    program: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

/// The same where more positional arguments follow, so that this one cannot be left out.
#[derive(clap::Args)]
pub struct Program {
    /// FILE.oox, FILE.java or TASK.yml; with --class-path, the main class
    #[arg(value_name = "PROGRAM")]
    program: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
struct Reading {
    /// The folders and jars that hold the program's classes
    #[arg(long, alias = "classpath", value_name = "PATH")]
    class_path: Option<OsString>,
    /// Start at this method, with any arguments; add a descriptor to choose among overloads
    #[arg(long, value_name = "CLASS.NAME")]
    method: Option<String>,
    /// Check the property in this SV-COMP file [default: a task's first, or that no assertion fails]
    #[arg(long, value_name = "FILE")]
    property: Option<PathBuf>,
    /// Check that no RuntimeException goes uncaught
    #[arg(long, conflicts_with = "property")]
    exceptions: bool,
    /// Read OOX as Jip does: operators group to the right, contracts are assumed, and types are lax
    #[arg(long, global = true)]
    jip: bool,
}

impl Input {
    pub fn open(&self) -> Result<Target> {
        self.reading.open(self.program.as_deref().unwrap_or("Main".as_ref()))
    }
}

impl Program {
    pub fn open(&self) -> Result<Target> {
        self.reading.open(&self.program)
    }
}

pub fn is_yaml(path: &Path) -> bool {
    has_extension(path, "yml") || has_extension(path, "yaml")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

impl Reading {
    fn open(&self, program: &Path) -> Result<Target> {
        let stated = self.property.as_deref().map(Property::open).transpose()?;
        let property = stated.or(self.exceptions.then_some(Property::Exceptions));
        let entry = |class| self.method.as_deref().map_or(Entry::Main(class), Entry::Method);
        let class = program.to_string_lossy();
        let bytecode = if let Some(class_path) = &self.class_path {
            Bytecode::open(class_path, entry(&class), property.unwrap_or(Property::Assertions))?
        } else if is_yaml(program) {
            let task = Task::open(program)?;
            if let Some(source) = task.inputs.iter().find(|input| has_extension(input, "oox")) {
                return self.oox(source, property);
            }
            Bytecode::compile(&task.inputs, entry("Main"), property.map_or_else(|| task.property(), Ok)?)?
        } else if has_extension(program, "java") {
            Bytecode::compile(&[program.into()], entry("Main"), property.unwrap_or(Property::Assertions))?
        } else if has_extension(program, "class") || has_extension(program, "jar") || program.is_dir() {
            bail!("to verify class files, name their folder or jar with --class-path");
        } else {
            return self.oox(program, property);
        };
        Ok(Target::Bytecode(bytecode.into()))
    }

    fn oox(&self, path: &Path, property: Option<Property>) -> Result<Target> {
        ensure!(self.method.is_none(), "--method is for Java programs");
        ensure!(property != Some(Property::Exceptions), "OOX has no exceptions");
        Ok(Target::Oox(Oox::open(path, if self.jip { Dialect::Jip } else { Dialect::Standard })?.into()))
    }
}
