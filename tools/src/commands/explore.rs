use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use wiretap_explore::Search;
use wiretap_findings::SourcePath;

use super::{Status, seconds};
use crate::console;
use crate::exploring::{self, Exploration, Runner, Verdict};
use crate::source::DEFAULT_FOLDER;

/// Run a program under varied schedules until it fails
///
/// A run fails if a test does, a thread dies of an exception, threads deadlock, or the command's status is not
/// 0. The failure is shrunk to few preemptions, and left as a history for `replay`. The command may be `java`, a
/// build tool or a script, as for `record`. Exits 1 at a failure, 0 if every run passed, and 3 if one never ended.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools explore --out found -- java -ea -cp classes Main\n  \
                        wiretap-tools explore --from found --runs 50 -- mvn -o test -Dtest=ShopTest")]
pub struct Arguments {
    /// How many schedules to try
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// How many runs to make at once; they must not share files or ports
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// The folder for the failure's history and output
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    out: PathBuf,
    /// Repeat the search that printed this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Try this history's preemptions first, to check a fix
    #[arg(long, value_name = "HIST")]
    from: Option<PathBuf>,
    /// How many more runs may go into shrinking a failure
    #[arg(long, value_name = "N", default_value_t = 200)]
    shrink_runs: u32,
    /// Give up at a run that takes longer [default: 30 s or 20 times the first run, which gets 30 minutes]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// End no sleep while another thread still has work to do
    #[arg(long)]
    trust_sleeps: bool,
    /// Do not take a thread's death by an exception for a failure
    #[arg(long)]
    allow_uncaught: bool,
    #[command(flatten)]
    sources: SourcePath,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { runs, jobs, out, shrink_runs, timeout, allow_uncaught, command, .. } = arguments;
    let sources = arguments.sources.open()?;
    let known = arguments.from.as_deref().map(exploring::known_failure).transpose()?;
    // Short enough to type again.
    let seed = arguments.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let exploration = Exploration {
        runner: Runner::new(command, &out, timeout, allow_uncaught)?,
        search: Search::new(seed, known, !arguments.trust_sleeps),
        runs,
        jobs,
        shrink_runs,
    };
    let report = exploration.run(seed, &out, &sources)?;
    console::report(&report, arguments.json)?;
    Ok(match report.verdict {
        Verdict::Passed => Status::Clean,
        Verdict::Failed => Status::Findings,
        Verdict::TimedOut | Verdict::Interrupted => Status::Undecided,
    })
}
