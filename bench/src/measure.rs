//! Runs one workload under each configuration, and takes the raw measurements.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use wiretap_tests::{HISTORY, Jdk, Outcome, Product, Program, Recorder, Sandbox, Workload, files_under};

use crate::configuration::Configuration;

/// The workload that only starts and stops the JVM.
pub const START_UP: &str = "hello";
/// Its runs are so short that it takes many to find the fastest.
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
        workload: &Workload,
        configurations: &[Configuration],
    ) -> Result<(Measurement, Vec<Measurement>)> {
        let program = workload.program(self.jdk)?;
        let runs = self.runs * if workload.name == START_UP { START_UP_RUNS_FACTOR } else { 1 };
        let contenders: Vec<_> = [None].into_iter().chain(configurations.iter().copied().map(Some)).collect();
        let mut measurements: Vec<Measurement> = Vec::new();
        for run in 1..=runs {
            if io::stderr().is_terminal() && workload.name != START_UP {
                eprintln!("{}: run {run} of {runs}", workload.name);
            }
            for (index, &configuration) in contenders.iter().enumerate() {
                let (sandbox, Outcome { wall_time: time, peak_rss, .. }) =
                    self.run(workload, &program, configuration)?;
                if let Some(earlier) = measurements.get_mut(index) {
                    earlier.best_time = earlier.best_time.min(time);
                    earlier.peak_rss = earlier.peak_rss.max(peak_rss);
                } else {
                    measurements.push(Measurement {
                        best_time: time,
                        peak_rss,
                        output: output(&sandbox, configuration)?,
                    });
                }
            }
        }
        Ok((measurements.remove(0), measurements))
    }

    fn run(
        &self,
        workload: &Workload,
        program: &Program,
        configuration: Option<Configuration>,
    ) -> Result<(Sandbox<'_>, Outcome)> {
        let flag = configuration.map(|agent| agent.agent_flag(self.jdk, self.product)).transpose()?;
        let sandbox = Sandbox::with(self.jdk, self.product, workload.size)?;
        let run = sandbox.run(sandbox.java(flag.as_deref(), program))?;
        workload.require_checksum(&run)?;
        Ok((sandbox, run))
    }
}

fn output(sandbox: &Sandbox, configuration: Option<Configuration>) -> Result<Output> {
    let mut output = Output { bytes: bytes_under(sandbox.root())?, ..Output::default() };
    match configuration {
        Some(Configuration::Wiretap(Recorder::PointsTo)) => {
            output.call_records = Some(bytes_under(&sandbox.path("_wiretap/pointsto"))? / CALL_RECORD_BYTES);
        }
        Some(Configuration::Wiretap(Recorder::History | Recorder::HistoryParallel)) => {
            output.history = Some(history(sandbox)?);
        }
        _ => {}
    }
    Ok(output)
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
