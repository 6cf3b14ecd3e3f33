//! `dataraces`, `deadlocks` and `bugs`, which differ only in what they look for.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use rustc_hash::FxHashSet;
use wiretap_findings::{SourcePath, Sources};
use wiretap_history::AnyHistory;
use wiretap_predict::formats::OriginalRun;
use wiretap_predict::report::{Finding, Report, Text};
use wiretap_predict::{Limits, Prover};
use wiretap_tools::printable::{self, Printable};

use super::Status;
use crate::console;
use crate::prediction::input::{self, Input};
use crate::prediction::{Job, proofs, recorded};
use crate::source::{AnySource, OriginalFlags};

/// Find the data races that another schedule of a run would have
///
/// Takes a history, one of the original agent's, or a trace in RAPID's STD or RapidBin format.
/// Exits 0 for none, 1 for some, and 3 if it found none but could not look everywhere.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools dataraces _wiretap --source-path src/main/java")]
pub struct Races {
    #[command(flatten)]
    arguments: Arguments,
}

/// Find the deadlocks that another schedule of a run would have
///
/// Takes a history, one of the original agent's, or a trace in RAPID's STD or RapidBin format.
/// Exits 0 for none, 1 for some, and 3 if it found none but could not look everywhere.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools deadlocks _wiretap --json")]
pub struct Deadlocks {
    #[command(flatten)]
    arguments: Arguments,
}

/// Find both data races and deadlocks
///
/// Takes a history, one of the original agent's, or a trace in RAPID's STD or RapidBin format.
/// Exits 0 for none, 1 for some, and 3 if it found none but could not look everywhere.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools bugs _wiretap --sarif > wiretap.sarif")]
pub struct Bugs {
    #[command(flatten)]
    arguments: Arguments,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(
    disable_help_flag = true,
    mut_arg("human_readable", |flag| flag.help("With the one-line form, also print the full report on stderr")),
    mut_arg("verbose", |flag| flag.help("Say on stderr what was found, and how long it took"))
)]
struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// How to find races
    #[arg(short, long, value_name = "NAME", default_value = "syncp")]
    prover: ProverName,
    /// Print a JSON object
    #[arg(long, group = "form")]
    json: bool,
    /// Print a SARIF log
    #[arg(long, group = "form")]
    sarif: bool,
    /// Print each finding as its sites on one line [default for the original's histories]
    #[arg(long, group = "form")]
    one_line: bool,
    /// Print the full report [default for the rest]
    #[arg(long, group = "form")]
    full: bool,
    #[command(flatten)]
    source_path: SourcePath,
    /// Leave out the findings whose one-line form is a line of this file
    #[arg(long, value_name = "FILE")]
    ignore: Option<PathBuf>,
    /// Write each finding's witness to DIR/wiretap-witnesses.jsonl
    #[arg(short = 'o', long, value_name = "DIR")]
    proof: Option<PathBuf>,
    /// The most pairs of racing sites to list, and the most lock cycles to examine
    #[arg(long, value_name = "N", default_value_t = Limits::default().races as u32, value_parser = clap::value_parser!(u32).range(1..))]
    max_findings: u32,
    /// How long osr may look for races that swap critical sections; 0 is for ever [default: 60000]
    #[arg(long, value_name = "MILLISECONDS")]
    solve_time: Option<u64>,
    #[command(flatten)]
    recorded: recorded::Flags,
    #[command(flatten)]
    flags: OriginalFlags,
    #[arg(short, long, hide = true, value_delimiter = ',')]
    filter: Vec<Filter>,
    // The whole run is analysed, with no solver.
    #[arg(long, hide = true)]
    chunk_size: Option<u64>,
    #[arg(long, hide = true)]
    chunk_offset: Option<u64>,
    #[arg(long, hide = true)]
    solver: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProverName {
    /// Sync-preserving: every finding has a checked witness
    Syncp,
    /// Also sound: those, and races that swap critical sections. Slower
    Osr,
    /// Schedulable happens-before: sound and quickest, but finds fewer
    Shb,
    /// Happens-before: unconfirmed
    Hb,
    /// Weak causal precedence: unconfirmed
    Wcp,
    /// osr, and undecided lock cycles as unconfirmed. Also called said and rvpredict
    #[value(aliases = ["said", "rvpredict"])]
    Dirk,
    /// Whatever no common lock, fork or join rules out: unconfirmed. Also called free
    #[value(alias = "free")]
    None,
}

/// All but `reject` are always in force.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Filter {
    Mhb,
    Lockset,
    Ignored,
    Reject,
}

pub fn races(Races { arguments }: Races) -> Result<Status> {
    arguments.run(Job { deadlocks: false, ..arguments.job() })
}

pub fn deadlocks(Deadlocks { arguments }: Deadlocks) -> Result<Status> {
    arguments.run(Job { races: false, ..arguments.job() })
}

pub fn bugs(Bugs { arguments }: Bugs) -> Result<Status> {
    arguments.run(arguments.job())
}

impl Arguments {
    fn job(&self) -> Job {
        let (prover, shows_undecided) = match self.prover {
            ProverName::Syncp => (Prover::SyncP, false),
            ProverName::Osr => (Prover::Osr, false),
            ProverName::Shb => (Prover::Shb, false),
            ProverName::Hb => (Prover::Hb, false),
            ProverName::Wcp => (Prover::Wcp, false),
            ProverName::Dirk => (Prover::Osr, true),
            ProverName::None => (Prover::Lockset, true),
        };
        let reversal_time = match self.solve_time {
            None => Limits::default().reversal_time,
            Some(time) => (time > 0).then(|| Duration::from_millis(time)),
        };
        let limits =
            Limits { races: self.max_findings as usize, cycles: self.max_findings as usize, reversal_time };
        Job { races: true, deadlocks: true, prover, shows_undecided, limits }
    }

    fn run(&self, job: Job) -> Result<Status> {
        let (sources, started) = (self.source_path.open()?, std::time::Instant::now());
        let ignored =
            self.ignore.as_deref().map(wiretap_datasets::text::read).transpose()?.unwrap_or_default();
        let ignored: FxHashSet<&str> = ignored.lines().map(str::trim).collect();
        let (mut report, is_original) = self.report(job)?;
        let is_ignored = |line: String| ignored.contains(Printable(line).to_string().as_str());
        let rejects = self.filter.contains(&Filter::Reject);
        report.retain(|finding| {
            !rejects && !is_ignored(finding.line()) && !is_ignored(finding.prefixed_line())
        });
        if let Some(folder) = &self.proof {
            proofs::write(folder, &report)?;
        }
        console::print(&self.text(&report, &sources, self.one_line || is_original && !self.full))?;
        report.incomplete.iter().for_each(console::tell);
        if let Some(cycles @ 1..) = report.deadlocks.as_ref().map(|deadlocks| deadlocks.undecided_cycles) {
            console::tell(format_args!(
                "lock cycles neither shown to deadlock nor ruled out: {cycles}; --prover dirk lists them"
            ));
        }
        let findings = report.findings().count();
        if self.flags.verbose {
            console::tell(format_args!(
                "findings: {findings}, after {:.3} s",
                started.elapsed().as_secs_f64()
            ));
        }
        Ok(match findings {
            0 if report.incomplete.is_empty() => Status::Clean,
            0 => Status::Undecided,
            _ => Status::Findings,
        })
    }

    /// Also returns whether the input is one of the original's histories.
    fn report(&self, job: Job) -> Result<(Report, bool)> {
        let reader = match input::open(&self.source)? {
            Input::Rapid(run) => return Ok((job.report(&*run)?, false)),
            Input::History(history) => match *history {
                AnyHistory::Own(history) => {
                    return Ok((recorded::report(&history, job, &self.recorded)?, false));
                }
                AnyHistory::Original(reader) => reader,
            },
        };
        let (program, folder) = (self.flags.program(&reader)?, self.flags.folder(&reader).map(PathBuf::from));
        let run = OriginalRun::read(reader, program, folder.as_deref())
            .map_err(crate::prediction::undecided_if_too_large)?;
        let mut report = job.report(&run)?;
        report.incomplete.extend(run.cut.map(|cut| format!("{cut}; it was read as far as it goes")));
        Ok((report, true))
    }

    fn text(&self, report: &Report, sources: &Sources, is_one_line: bool) -> String {
        if self.json {
            return printable::json(report) + "\n";
        } else if self.sarif {
            return printable::json(&report.sarif(sources)) + "\n";
        } else if !is_one_line {
            return Text { report, sources }.to_string();
        }
        if self.flags.human_readable {
            _ = io::stderr().write_all(Text { report, sources }.to_string().as_bytes());
        }
        let has_both = report.races.is_some() && report.deadlocks.is_some();
        let line = if has_both { Finding::prefixed_line } else { Finding::line };
        report.groups().iter().map(|group| format!("{}\n", Printable(line(group[0])))).collect()
    }
}
