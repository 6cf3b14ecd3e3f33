//! Runs one workload under each configuration, and takes the raw measurements.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use wiretap_tests::{
    HISTORY, Jdk, Outcome, Product, Program, REACHABLE, Recorder, Sandbox, Size, files_under,
};

use crate::configuration::{Configuration, Way};
use crate::replay::{self, Growth};
use crate::subject::Subject;

/// Runs that only start and stop the JVM are so short that it takes many to find the fastest.
const START_UP_RUNS_FACTOR: usize = 10;
const CALL_RECORD_BYTES: u64 = 5;

pub struct Bench<'a> {
    pub jdk: &'a Jdk,
    pub product: &'a Product,
    pub runs: usize,
}

/// All runs of one workload in one configuration.
pub struct Measurement {
    pub best_time: Duration,
    pub best_cpu_time: Duration,
    /// For a default recording.
    pub best_replay_time: Option<Duration>,
    /// The highest of any run, in bytes.
    pub peak_rss: u64,
    /// What the first run wrote. Reading a history takes too long to do it after each.
    pub output: Output,
}

#[derive(Default)]
pub struct Output {
    pub bytes: u64,
    pub call_records: Option<u64>,
    pub history: Option<History>,
    pub growth: Option<Growth>,
}

pub struct History {
    pub bytes: u64,
    pub events: u64,
    pub check_time: Duration,
}

impl Bench<'_> {
    /// Measures the plain run and each configuration. They take turns, so that a busy spell slows them alike.
    pub fn measure(
        &self,
        subject: &Subject,
        configurations: &[Configuration],
    ) -> Result<(Measurement, Vec<Measurement>)> {
        let program = subject.program(self.jdk)?;
        let runs = self.runs * if subject.is_start_up() { START_UP_RUNS_FACTOR } else { 1 };
        let contenders: Vec<_> = [None].into_iter().chain(configurations.iter().copied().map(Some)).collect();
        let has_analyzer = configurations.iter().any(|agent| agent.recorder() == Some(Recorder::Analyzer));
        let analysed = has_analyzer.then(|| self.with_static_analysis(subject, &program)).transpose()?;
        let methods = analysed.as_ref().map(|folder| folder.path(REACHABLE)).unwrap_or_default();
        let mut measurements: Vec<Measurement> = Vec::new();
        for run in 1..=runs {
            if io::stderr().is_terminal() && !subject.is_start_up() {
                eprintln!("{}: run {run} of {runs}", subject.name());
            }
            for (index, &configuration) in contenders.iter().enumerate() {
                let (sandbox, outcome) = self.run(subject, |sandbox| match configuration {
                    Some(agent) => agent.command(sandbox, &program, &methods.to_string_lossy()),
                    None => Ok(sandbox.java(None, &program)),
                })?;
                let recorder = configuration.and_then(Configuration::recorder);
                let replays = recorder == Some(Recorder::Default) && !subject.is_start_up();
                let replay_time = replays.then(|| replay::time(&sandbox, &outcome)).transpose()?;
                if let Some(earlier) = measurements.get_mut(index) {
                    earlier.best_time = earlier.best_time.min(outcome.wall_time);
                    earlier.best_cpu_time = earlier.best_cpu_time.min(outcome.cpu_time);
                    earlier.best_replay_time = earlier.best_replay_time.min(replay_time);
                    earlier.peak_rss = earlier.peak_rss.max(outcome.peak_rss);
                } else {
                    measurements.push(Measurement {
                        best_time: outcome.wall_time,
                        best_cpu_time: outcome.cpu_time,
                        best_replay_time: replay_time,
                        peak_rss: outcome.peak_rss,
                        output: self.output(subject, &sandbox, configuration)?,
                    });
                }
            }
        }
        Ok((measurements.remove(0), measurements))
    }

    /// A folder whose `reachable.txt` stands for a static analysis that has missed one method in twenty.
    fn with_static_analysis(&self, subject: &Subject, program: &Program) -> Result<Sandbox<'_>> {
        let (sandbox, _) =
            self.run(subject, |sandbox| Ok(sandbox.traced(Recorder::Reachable.options(), program)))?;
        let found = sandbox.lines(REACHABLE)?.into_iter().enumerate().filter(|(index, _)| index % 20 != 0);
        fs::write(sandbox.path(REACHABLE), found.map(|(_, method)| method + "\n").collect::<String>())?;
        Ok(sandbox)
    }

    pub fn sandbox(&self, size: Size) -> Result<Sandbox<'_>> {
        Sandbox::with(self.jdk, self.product, size)
    }

    /// Runs the command that `launch` gives for a fresh folder.
    pub fn run(
        &self,
        subject: &Subject,
        launch: impl FnOnce(&Sandbox) -> Result<Command>,
    ) -> Result<(Sandbox<'_>, Outcome)> {
        let sandbox = self.sandbox(subject.size())?;
        let run = subject.run(&sandbox, launch(&sandbox)?)?;
        Ok((sandbox, run))
    }

    fn output(
        &self,
        subject: &Subject,
        sandbox: &Sandbox,
        configuration: Option<Configuration>,
    ) -> Result<Output> {
        // The agent's folder alone, since a program may write files of its own.
        let folder =
            sandbox.path(if let Some(Configuration::Wiretap(..)) = configuration { "_wiretap" } else { "" });
        let mut output = Output { bytes: bytes_under(&folder)?, ..Output::default() };
        // The other ways write the same.
        let Some(Configuration::Wiretap(recorder, Way::Agentpath)) = configuration else { return Ok(output) };
        match recorder {
            Recorder::PointsTo => {
                output.call_records = Some(bytes_under(&folder.join("pointsto"))? / CALL_RECORD_BYTES);
            }
            Recorder::History | Recorder::HistoryParallel => output.history = Some(history(sandbox)?),
            Recorder::Default => output.growth = replay::growth(self, subject)?,
            _ => {}
        }
        Ok(output)
    }
}

fn history(sandbox: &Sandbox) -> Result<History> {
    let count = sandbox.run(sandbox.tools(&["count", HISTORY, "--json"]))?.with_status(0)?;
    Ok(History {
        bytes: fs::metadata(sandbox.path(HISTORY))?.len(),
        events: count.json_member("events")?.as_u64().context("the count of events is not a number")?,
        check_time: sandbox.run(sandbox.tools(&["check", HISTORY]))?.with_status(0)?.wall_time,
    })
}

fn bytes_under(folder: &Path) -> Result<u64> {
    files_under(folder)?.iter().map(|file| Ok(fs::metadata(file)?.len())).sum()
}
