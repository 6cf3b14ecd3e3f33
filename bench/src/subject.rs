//! The programs that are timed.

use std::process::Command;

use anyhow::{Context, Result};
use wiretap_tests::{Jdk, Outcome, Program, Sandbox, Scenario, Size, Workload};

/// The workload that only starts and stops the JVM.
const START_UP: &str = "hello";

#[derive(Clone)]
pub enum Subject {
    /// Computes, and is run in every configuration.
    Workload(Workload),
    /// Lives on I/O, and is run only with the default recording.
    Scenario(Scenario, Size),
}

impl Subject {
    pub fn all(size: Size) -> Result<Vec<Self>> {
        let workloads = Workload::all(size)?.into_iter().map(Self::Workload);
        Ok(workloads.chain(Scenario::ALL.map(|scenario| Self::Scenario(scenario, size))).collect())
    }

    pub fn named(name: &str, size: Size) -> Result<Self> {
        let all = Self::all(size)?;
        let known: Vec<_> = all.iter().map(Self::name).collect();
        let found = all.into_iter().find(|subject| subject.name() == name);
        found.with_context(|| format!("no workload is called '{name}'; there are {}", known.join(", ")))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Workload(workload) => workload.name.clone(),
            Self::Scenario(scenario, _) => scenario.to_string(),
        }
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Workload(workload) => workload.size,
            Self::Scenario(_, size) => *size,
        }
    }

    pub fn is_start_up(&self) -> bool {
        self.name() == START_UP
    }

    pub fn program(&self, jdk: &Jdk) -> Result<Program> {
        match self {
            Self::Workload(workload) => workload.program(jdk),
            Self::Scenario(scenario, size) => scenario.program(jdk, *size),
        }
    }

    /// Runs `java`, and requires that the program did its work.
    pub fn run(&self, sandbox: &Sandbox, java: Command) -> Result<Outcome> {
        match self {
            Self::Workload(workload) => {
                let run = sandbox.run(java)?;
                workload.require_checksum(&run)?;
                Ok(run)
            }
            Self::Scenario(scenario, size) => scenario.run(sandbox, java, *size),
        }
    }
}
