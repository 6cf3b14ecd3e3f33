//! The programs that are timed.

use std::process::Command;

use anyhow::{Result, ensure};
use wiretap_tests::{Jdk, Outcome, Program, Recorder, Sandbox, Scenario, Size, Workload};

use crate::configuration::Configuration;

/// The workload that only starts and stops the JVM.
const START_UP: &str = "hello";

#[derive(Clone)]
pub enum Subject {
    /// Computes.
    Workload(Workload),
    /// Lives on I/O.
    Scenario(Scenario, Size),
}

impl Subject {
    /// Those with one of these names or groups, or all if none is given.
    pub fn select(words: &[String], size: Size) -> Result<Vec<Self>> {
        let workloads = Workload::all(size)?.into_iter().map(Self::Workload);
        let mut all: Vec<_> =
            workloads.chain(Scenario::ALL.map(|scenario| Self::Scenario(scenario, size))).collect();
        let is_called = |subject: &Self, word: &str| subject.name() == word || subject.group() == Some(word);
        for word in words {
            let known = all.iter().map(Self::name).collect::<Vec<_>>().join(", ");
            ensure!(
                all.iter().any(|it| is_called(it, word)),
                "no workload is called '{word}'; there are {known}"
            );
        }
        all.retain(|subject| words.is_empty() || words.iter().any(|word| is_called(subject, word)));
        Ok(all)
    }

    pub fn name(&self) -> String {
        match self {
            Self::Workload(workload) => workload.name.clone(),
            Self::Scenario(scenario, _) => scenario.to_string(),
        }
    }

    /// The programs that share a mean with it.
    pub fn group(&self) -> Option<&'static str> {
        match self {
            _ if self.is_start_up() => None,
            Self::Workload(workload) if workload.needs_parallel_threads() => None,
            Self::Workload(workload) => Some(if workload.is_control() { "control" } else { "tuning" }),
            Self::Scenario(..) => Some("io"),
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

    pub fn runs_on(&self, jdk: &Jdk) -> bool {
        match self {
            Self::Workload(workload) => workload.min_jdk() <= jdk.release,
            Self::Scenario(scenario, _) => scenario.case().is_ok_and(|case| case.min_jdk <= jdk.release),
        }
    }

    pub fn runs_under(&self, configuration: Configuration) -> bool {
        let is_serial = configuration.recorder().is_some_and(Recorder::is_serial);
        !(is_serial && matches!(self, Self::Workload(workload) if workload.needs_parallel_threads()))
    }

    pub fn as_replayable_workload(&self) -> Option<&Workload> {
        match self {
            Self::Workload(workload) if self.group().is_some() => Some(workload),
            _ => None,
        }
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
