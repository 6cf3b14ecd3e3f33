//! The real programs in `bench/workloads`, each of which prints one known line.

use std::path::PathBuf;
use std::str::FromStr;
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};

use crate::{Jdk, Outcome, Program, Run, repository};

/// How much work a workload does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Mostly class loading.
    Tiny,
    /// About two seconds.
    Small,
    /// About ten seconds.
    Large,
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Tiny => "tiny",
            Self::Small => "small",
            Self::Large => "large",
        })
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut sizes = [Self::Tiny, Self::Small, Self::Large].into_iter();
        sizes.find(|size| size.to_string() == text).ok_or("the sizes are tiny, small and large")
    }
}

/// One real program at one size.
#[derive(Clone, Debug)]
pub struct Workload {
    /// Its name in `catalog.sh`.
    pub name: String,
    /// How much work it does.
    pub size: Size,
    checksum: String,
}

impl Workload {
    /// Every workload that `checksums.txt` has at this size.
    pub fn all(size: Size) -> Result<Vec<Self>> {
        let checksums = fs::read_to_string(file("checksums.txt"))?;
        let workloads = checksums.lines().filter_map(|line| {
            let (name, checksum) = line.strip_prefix(&format!("{size} "))?.split_once(' ')?;
            Some(Self { name: name.to_owned(), size, checksum: checksum.to_owned() })
        });
        Ok(workloads.collect())
    }

    /// The oldest release that can load its jars.
    pub fn min_jdk(&self) -> u32 {
        match self.name.as_str() {
            "h2" | "ecj" => 11,
            "virtual" => 21,
            _ => 8,
        }
    }

    /// Whether it is one of those that the agent was not designed around, and so shows how well the tuning carries over.
    pub fn is_control(&self) -> bool {
        matches!(self.name.as_str(), "groovy" | "scalac" | "compress" | "saxon" | "virtual")
    }

    /// Whether it has more virtual threads than a replayable recording could back with the system's.
    pub fn needs_parallel_threads(&self) -> bool {
        self.name == "virtual"
    }

    /// Compiles its driver if need be.
    pub fn program(&self, jdk: &Jdk) -> Result<Program> {
        let printed =
            jdk.command(file("run")).args(["--print", &self.name, &self.size.to_string()]).succeed()?;
        let mut lines = printed.stdout.lines();
        let (class_path, main_class) =
            lines.next().zip(lines.next()).context("run --print named no main class")?;
        Ok(Program {
            jvm_options: Vec::new(),
            class_path: env::split_paths(class_path).collect(),
            main_class: main_class.to_owned(),
            arguments: lines.map(str::to_owned).collect(),
        })
    }

    /// Requires that a run succeeded and printed just the workload's line.
    pub fn require_checksum(&self, run: &Outcome) -> Result<()> {
        let line = format!("{} {}\n", self.name, self.checksum);
        ensure!(run.status == 0 && run.stdout == line, "expected status 0 and {line:?}\n{run}");
        Ok(())
    }
}

/// The path of JaCoCo's agent jar.
pub fn jacoco_agent(jdk: &Jdk) -> Result<String> {
    Ok(jdk.command(file("jacoco-agent")).succeed()?.stdout.trim_end().to_owned())
}

fn file(name: &str) -> PathBuf {
    repository().join("bench/workloads").join(name)
}
