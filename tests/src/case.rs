//! A test case: one Java file, whose opening comment says what to expect of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::{Jdk, Program};

/// One Java file in the default package. Each field below is set by a `// key: value` line at its top.
///
/// A class that extends `Scaffold` gets the helpers in `tests/cases/Scaffold.java`.
#[derive(Debug, Default)]
pub struct Case {
    /// The name of the file and of its main class.
    pub name: String,
    source: String,
    /// `min-jdk`: the oldest release that runs it.
    pub min_jdk: u32,
    /// `exit`: its exit status, if that is not 0.
    pub status: i32,
    /// `classpath`, repeatable: a jar needed to compile and run it.
    pub jars: Vec<String>,
    /// `java-options`: options for the JVM, in every run.
    pub jvm_options: Vec<String>,
    /// `reaches`, repeatable: a method that `reachable.txt` must list, spelled like `pkg/Cls.name:(I)V`.
    pub reaches: Vec<String>,
    /// `never`, repeatable: a method that `reachable.txt` must not list.
    pub never: Vec<String>,
    /// `input`: the file that it reads, or `-` for standard input. Each run finds other text there.
    pub input: Option<String>,
    /// `failure`, with `expect: fails`: what `explore` must find, `assertion` or `deadlock`.
    pub failure: Option<String>,
    /// `stopped-in`: the JDK's class inside which a thread must be preempted for that.
    pub stopped_in: Option<String>,
    /// `races`, repeatable: every field or array type that has a race, or `none`.
    pub races: Option<BTreeSet<String>>,
    /// `deadlocks`: how many cycles of threads and locks can close.
    pub deadlocks: Option<usize>,
}

impl Case {
    /// Reads the case in a file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| format!("cannot load {}", path.display()))
    }

    /// Compiles the case with the `javac` of `jdk`.
    pub fn compile(&self, jdk: &Jdk) -> Result<Program> {
        let program = Program::compile(jdk, &self.name, &self.source, &self.jars)?;
        Ok(Program { jvm_options: self.jvm_options.clone(), ..program })
    }

    fn parse(path: &Path) -> Result<Self> {
        let mut source = fs::read_to_string(path)?;
        if source.contains(" extends Scaffold ") {
            source += include_str!("../cases/Scaffold.java");
        }
        let name = path.file_stem().context("it has no name")?.to_string_lossy().into_owned();
        let mut case = Self { name, ..Self::default() };
        for (key, value) in header(&source) {
            match key {
                "min-jdk" => case.min_jdk = value.parse()?,
                "exit" => case.status = value.parse()?,
                "classpath" => case.jars.push(value.to_owned()),
                "java-options" => case.jvm_options.extend(value.split_whitespace().map(str::to_owned)),
                "reaches" => case.reaches.push(value.to_owned()),
                "never" => case.never.push(value.to_owned()),
                "input" => case.input = Some(value.to_owned()),
                "expect" => {}
                "failure" => case.failure = Some(value.to_owned()),
                "stopped-in" => case.stopped_in = Some(value.to_owned()),
                "races" => {
                    let fields = value.split(", ").filter(|&field| field != "none");
                    case.races.get_or_insert_default().extend(fields.map(str::to_owned));
                }
                "deadlocks" => case.deadlocks = Some(value.parse()?),
                _ => bail!("unknown header line '{key}'"),
            }
        }
        Ok(Self { source, ..case })
    }
}

/// The `key: value` lines of the opening comment, which may hold prose too.
fn header(source: &str) -> impl Iterator<Item = (&str, &str)> {
    source
        .lines()
        .map_while(|line| line.strip_prefix("// "))
        .filter_map(|line| line.trim_end().split_once(": "))
        .filter(|(key, _)| key.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
}
