//! A Java program that is ready to launch.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};

use crate::{Case, Jdk, compile, debian, repository, source_file};

/// Everything on a `java` command line but the agent.
#[derive(Clone, Debug)]
pub struct Program {
    /// Options for the JVM.
    pub jvm_options: Vec<String>,
    /// Folders and jars. The program's own classes come first.
    pub class_path: Vec<PathBuf>,
    /// The class whose `main` runs.
    pub main_class: String,
    /// What `main` receives.
    pub arguments: Vec<String>,
}

impl Program {
    /// Compiles `tests/programs/<name>.java`, which may have the header of a [`Case`].
    pub fn named(jdk: &Jdk, name: &str) -> Result<Self> {
        Case::load(&source_file(&format!("{name}.java")))?.compile(jdk)
    }

    /// Compiles `tests/projects/<project>/<class>.java` against some of Debian's jars.
    pub fn of_project(jdk: &Jdk, project: &str, class: &str, jars: &[&str]) -> Result<Self> {
        let source = fs::read_to_string(repository().join(format!("tests/projects/{project}/{class}.java")))?;
        Self::compile(jdk, class, &source, &debian::jars(jars))
    }

    /// Compiles the text of one Java file, whose public class is `name`, against `jars`.
    pub fn compile(jdk: &Jdk, name: &str, source: &str, jars: &[String]) -> Result<Self> {
        Ok(Self::new(compile::classes(jdk, name, source, jars)?, jars, name))
    }

    /// Compiles a file that is named after its main class, with a compiler for any JVM language.
    pub fn compile_with(compiler: Command, file: &Path, jars: &[String]) -> Result<Self> {
        let (name, file_name) = file.file_stem().zip(file.file_name()).context("the file has no name")?;
        // A new release of the language brings a new library, and asking the compiler would take seconds.
        let version = jars.iter().map(|jar| fs::metadata(jar)?.modified()).collect::<io::Result<Vec<_>>>();
        let version = version.with_context(|| format!("cannot find all of {jars:?}"))?;
        let source = fs::read_to_string(file)?;
        let classes = compile::classes_by(compiler, version, &file_name.to_string_lossy(), &source, jars)?;
        Ok(Self::new(classes, jars, &name.to_string_lossy()))
    }

    fn new(classes: PathBuf, jars: &[String], main_class: &str) -> Self {
        Self {
            jvm_options: Vec::new(),
            class_path: [classes].into_iter().chain(jars.iter().map(PathBuf::from)).collect(),
            main_class: main_class.to_owned(),
            arguments: Vec::new(),
        }
    }

    /// The same program with other arguments.
    pub fn with_arguments(&self, arguments: &[&str]) -> Self {
        Self { arguments: arguments.iter().map(ToString::to_string).collect(), ..self.clone() }
    }

    /// The folder with the program's own classes.
    pub fn classes(&self) -> &Path {
        &self.class_path[0]
    }

    /// The words that follow `java` and the agent's flag.
    pub fn command_line(&self) -> Vec<String> {
        let class_path: Vec<_> = self.class_path.iter().map(|entry| entry.to_string_lossy()).collect();
        let launch = ["-cp".to_owned(), class_path.join(":"), self.main_class.clone()];
        [&self.jvm_options[..], &launch, &self.arguments].concat()
    }
}
