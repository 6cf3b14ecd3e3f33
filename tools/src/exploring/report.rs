//! What a search leaves in the output folder, and what it prints.

use std::fmt;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use wiretap_explore::{Frame, Remark};
use wiretap_findings::Sources;
use wiretap_history::{FILE_NAME, History};
use wiretap_recorders::Folder;
use wiretap_tools::printable::{Printable, counted, shell_path};

use super::outcome::{Failure, OUTPUT, Outcome, last_lines, last_of};
use super::runner::{End, Runner};

const SWITCHES_SHOWN: usize = 20;
const FRAMES_SHOWN: usize = 10;
const DEADLOCK_MESSAGE: &str = "wiretap: deadlock at point ";
const DIVERGENCE_MESSAGE: &str = "wiretap: replay diverged";

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    TimedOut,
    Interrupted,
}

#[derive(Serialize)]
pub struct Report {
    pub verdict: Verdict,
    seed: u64,
    /// Up to the one that ended the search.
    runs: u32,
    /// Without the shrinking.
    seconds: f64,
    /// How many predicted or known bugs some runs were aimed at.
    aims: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_limit: Option<f64>,
    #[serde(flatten)]
    pub finding: Option<Finding>,
}

/// The run that ended a search.
#[derive(Serialize)]
pub struct Finding {
    failure: Option<Failure>,
    #[serde(serialize_with = "lossy")]
    folder: PathBuf,
    #[serde(skip)]
    has_history: bool,
    /// `None` if the failure did not recur, and so was not shrunk.
    preemptions: Option<Vec<Preemption>>,
    /// Whether the history was seen to replay.
    replays: bool,
    /// The deadlock's stacks, or the last of the program's output.
    #[serde(skip)]
    details: Vec<String>,
}

#[derive(Serialize)]
struct Preemption {
    thread: String,
    point: u64,
    /// Whether the others were held up until this thread's sleep had ended, instead of this thread for them.
    ends_sleep: bool,
    /// Innermost first, as far as the program's own code.
    stack: Vec<Frame>,
    source: Option<String>,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

impl Report {
    pub fn new(seed: u64, runs: u32, time: Duration, aims: usize) -> Report {
        Report {
            verdict: Verdict::Passed,
            seed,
            runs,
            seconds: time.as_secs_f64(),
            aims,
            time_limit: None,
            finding: None,
        }
    }
}

impl Finding {
    /// Moves a run's history and output to `out`, or to a new folder in it if that is taken.
    pub fn keep(outcome: &Outcome, out: &Path) -> Result<Finding> {
        let keep = |is_shared| -> io::Result<PathBuf> {
            let folder = Folder::claim(out, is_shared)?;
            let (history, output) = (folder.reserve(FILE_NAME)?, folder.reserve(OUTPUT)?);
            fs::set_permissions(outcome.output(), Permissions::from_mode(0o600))?;
            fs::rename(outcome.output(), output)?;
            outcome.jvm.iter().try_for_each(|jvm| fs::rename(jvm.history.path(), &history))?;
            Ok(folder.path().into())
        };
        let folder = keep(false).or_else(|_| keep(true));
        Ok(Finding {
            failure: outcome.failure.clone(),
            folder: folder.with_context(|| format!("cannot keep the failure in {}", out.display()))?,
            has_history: outcome.jvm.is_some(),
            preemptions: None,
            replays: false,
            details: Vec::new(),
        })
    }

    /// Adds the preemptions, and replays the history to be sure of it.
    pub fn explain(
        &mut self,
        outcome: &Outcome,
        recurs: bool,
        runner: &Runner,
        sources: &Sources,
    ) -> Result<()> {
        let Some(jvm) = &outcome.jvm else { return Ok(()) };
        let preemption = |remark: &Remark| {
            let (Remark::Preempted(switch) | Remark::WokeEarly(switch)) = remark else { return None };
            Some(Preemption {
                thread: jvm.thread_name(switch.thread),
                point: switch.point,
                ends_sleep: matches!(remark, Remark::WokeEarly(_)),
                source: switch.stack.last().and_then(|own| sources.quote(own)),
                stack: switch.stack.clone(),
            })
        };
        self.preemptions = recurs.then(|| jvm.remarks.iter().filter_map(preemption).collect());

        let (end, printed) = runner.replay(&History::open(&self.folder)?)?;
        self.replays = matches!(end, End::Exited(_)) && !printed.contains(DIVERGENCE_MESSAGE);
        self.details = match (&self.failure, printed.rfind(DEADLOCK_MESSAGE)) {
            (Some(Failure::Deadlock { .. }), Some(start)) => tops_of_stacks(&printed[start..]),
            (Some(Failure::Test { .. }), _) => Vec::new(),
            _ => last_lines(&last_of(&self.folder.join(OUTPUT))),
        };
        Ok(())
    }
}

/// The agent's account of a deadlock, without its heading and the outer frames.
fn tops_of_stacks(account: &str) -> Vec<String> {
    let mut depth = 0;
    let is_shown = |line: &&str| {
        depth = if line.starts_with('\t') { depth + 1 } else { 0 };
        depth <= FRAMES_SHOWN
    };
    account.lines().skip(1).filter(is_shown).map(|line| line.replace('\t', "    ")).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { seed, runs, seconds, .. } = *self;
        let search = match f64::from(runs) / seconds {
            rate @ 1.0.. => format!("seed {seed}, {rate:.1} runs a second"),
            rate => format!("seed {seed}, {:.1} s a run", rate.recip()),
        };
        match (self.verdict, self.finding.as_ref().and_then(|finding| finding.failure.as_ref())) {
            (_, Some(failure)) => writeln!(f, "run {runs} failed ({search}): {}", Printable(failure))?,
            (Verdict::TimedOut, _) => writeln!(
                f,
                "run {runs} did not end within {:.1} s (seed {seed}): it is a livelock, or needs a longer --timeout",
                self.time_limit.unwrap_or_default()
            )?,
            (Verdict::Interrupted, _) => {
                writeln!(f, "interrupted in run {runs}, with no failure before ({search})")?
            }
            _ => writeln!(f, "no failure in {} ({search})", counted(runs.into(), "run"))?,
        }
        self.finding.iter().try_for_each(|finding| finding.fmt(f))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        self.details.iter().try_for_each(|line| writeln!(f, "  | {}", Printable(line)))?;
        self.details.first().map_or(Ok(()), |_| writeln!(f))?;
        match (&self.preemptions, &self.failure) {
            (_, None) => {}
            (None, _) => writeln!(f, "It did not recur under the same schedule, so it is not shrunk.\n")?,
            (Some(all), _) if all.is_empty() => writeln!(f, "It takes no preemption.\n")?,
            (Some(all), _) => {
                writeln!(f, "It takes {}:", counted(all.len() as u64, "preemption"))?;
                all.iter().take(SWITCHES_SHOWN).try_for_each(|preemption| preemption.fmt(f))?;
                if all.len() > SWITCHES_SHOWN {
                    writeln!(f, "  and {} more", all.len() - SWITCHES_SHOWN)?;
                }
                writeln!(f)?;
            }
        }
        writeln!(f, "output: {}", Printable(shell_path(self.folder.join(OUTPUT))))?;
        if self.has_history {
            writeln!(
                f,
                "replay: wiretap-tools replay {}",
                Printable(shell_path(self.folder.join(FILE_NAME)))
            )?;
        }
        if self.failure.is_some() && !self.replays {
            writeln!(f, "A trial replay did not get to the failure.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Preemption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.ends_sleep { "ends its sleep before the others go on," } else { "is stopped" };
        write!(f, "  \"{}\" {what}", Printable(&self.thread))?;
        self.stack.last().iter().try_for_each(|own| write!(f, " at {}", Printable(own)))?;
        if let ([inner, _, ..], false) = (&self.stack[..], self.ends_sleep) {
            write!(f, ", inside {}", Printable(inner.qualified_method()))?;
        }
        writeln!(f, ", point {}", self.point)?;
        self.source.iter().try_for_each(|line| writeln!(f, "      {}", Printable(line)))
    }
}
