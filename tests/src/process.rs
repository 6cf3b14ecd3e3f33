//! Runs a command under a time limit, with its output captured.

mod group;
mod outcome;

use std::fs;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;
use tempfile::NamedTempFile;

use self::group::ProcessGroup;
pub use self::outcome::Outcome;
use crate::{Size, await_that, settings};

/// Ways to run a [`Command`] that leave no process behind.
pub trait Run {
    /// Starts the command and returns at once.
    fn start(&mut self) -> Result<Running>;

    /// Runs the command to its end. Only a failure to start or a hang is an error; any status will do.
    fn run(&mut self) -> Result<Outcome> {
        self.start()?.finish()
    }

    /// Runs a command that has to exit with 0.
    fn succeed(&mut self) -> Result<Outcome> {
        self.run()?.with_status(0)
    }
}

impl Run for Command {
    fn start(&mut self) -> Result<Running> {
        // Files rather than pipes: they never fill, and a stray grandchild cannot hold them open.
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        self.stdout(stdout.reopen()?).stderr(stderr.reopen()?);
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let command = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let started = Instant::now();
        let group = ProcessGroup::spawn(self).with_context(|| format!("cannot start {command}"))?;
        Ok(Running { command, group, started, stdout, stderr })
    }
}

/// A command that has started. Dropping it kills the command and all its children.
pub struct Running {
    command: String,
    group: ProcessGroup,
    started: Instant,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    /// Waits until the command has printed `text`.
    pub fn await_output(&self, text: &str) -> Result<()> {
        let has_printed = || {
            let ended = self.group.leader_has_ended()?;
            let has_printed = self.printed()?.contains(text);
            ensure!(has_printed || !ended, "it has ended");
            Ok(has_printed)
        };
        await_that("it prints", has_printed).with_context(|| {
            format!("{} never printed '{text}'\n{}", self.command, captured(&self.stderr).unwrap_or_default())
        })
    }

    /// What the command has printed so far.
    pub fn printed(&self) -> Result<String> {
        captured(&self.stdout)
    }

    /// Sends a signal to the command, and not to its children.
    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(self.group.signal_leader(signal)?)
    }

    /// Ends the command as `kill -9` does.
    pub fn kill(self) -> Result<Outcome> {
        self.group.kill();
        self.finish()
    }

    /// Waits for the end of a quick command.
    pub fn finish(self) -> Result<Outcome> {
        self.finish_within(settings::time_limit(Size::Tiny))
    }

    /// Waits for the end of the command, and kills it if that takes longer than `limit`.
    pub fn finish_within(self, limit: Duration) -> Result<Outcome> {
        let (ended, end) = mpsc::channel::<()>();
        let group = &self.group;
        let wall_time = thread::scope(|scope| {
            scope.spawn(move || {
                if end.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                    group.kill();
                }
            });
            let waited = group.await_leader().map(|()| self.started.elapsed());
            drop(ended);
            waited
        })?;
        let exit = self.group.end()?;
        let outcome = Outcome {
            command: self.command,
            status: exit.status,
            stdout: captured(&self.stdout)?,
            stderr: captured(&self.stderr)?,
            wall_time,
            cpu_time: exit.cpu_time,
            peak_rss: exit.peak_rss,
        };
        ensure!(wall_time < limit, "still running after {limit:?}\n{outcome}");
        Ok(outcome)
    }
}

fn captured(file: &NamedTempFile) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(file)?).into_owned())
}
