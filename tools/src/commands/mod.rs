//! A file for each subcommand: its arguments, its help and its exit status.

pub mod agent_path;
pub mod check;
pub mod collect;
pub mod completions;
pub mod count;
pub mod diff;
pub mod explore;
pub mod export;
pub mod info;
pub mod lockset;
pub mod man;
pub mod merge;
pub mod parse;
pub mod predict;
pub mod protocols;
pub mod record;
pub mod replay;
pub mod report;
pub mod size;
pub mod stack;
pub mod traversals;
pub mod verify;
pub mod why;

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::time::Duration;

use wiretap_tools::launch::cannot_start;

/// How a subcommand ends.
#[derive(Clone, Copy)]
pub enum Status {
    Clean = 0,
    Findings = 1,
    BadInput = 2,
    Undecided = 3,
    TimedOut = 124,
    CannotRun = 125,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status as u8)
    }
}

/// Replaces this process, so that signals and the exit status are the program's. Returns only if that fails.
fn exec(mut command: Command) -> anyhow::Error {
    anyhow::Error::new(command.exec()).context(cannot_start(&command))
}

/// Reads a time limit.
fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
