//! Makes one run of the command, in a scratch folder and a process group of its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, TryRecvError, select};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use tempfile::TempDir;
use wiretap_explore::Trial;
use wiretap_history::History;
use wiretap_tools::launch::{Agent, Changes, Replay, cannot_start, recording_command};

use super::outcome::{OUTPUT, Outcome, RECORDINGS};
use crate::recording::{end_with_us, interrupts};

const FIRST_LIMIT: Duration = Duration::from_secs(30 * 60);
const SHORTEST_LIMIT: Duration = Duration::from_secs(30);
/// Later runs may take so many times as long as the one that was measured.
const SLOWDOWN: u32 = 20;

/// How a process ended.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Exited(ExitStatus),
    TimedOut(Duration),
    Interrupted,
}

pub struct Runner {
    agent: Agent,
    command: Vec<OsString>,
    /// In the output folder, so that a history can be moved there.
    scratch: TempDir,
    timeout: Option<Duration>,
    usual_time: Option<Duration>,
    allows_uncaught: bool,
    /// Closes when the user asks to stop.
    interrupts: Receiver<()>,
}

impl Runner {
    pub fn new(
        command: Vec<OsString>,
        out: &Path,
        timeout: Option<Duration>,
        allows_uncaught: bool,
    ) -> Result<Runner> {
        let (agent, interrupts) = (Agent::find()?, interrupts()?);
        // A script may start its JVMs in other directories.
        let scratch =
            fs::create_dir_all(out).and_then(|()| TempDir::with_prefix_in("explore-", path::absolute(out)?));
        let scratch = scratch.with_context(|| format!("cannot use the output folder {}", out.display()))?;
        Ok(Runner { agent, command, scratch, timeout, usual_time: None, allows_uncaught, interrupts })
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupts.try_recv() == Err(TryRecvError::Disconnected)
    }

    /// Sets the time limit by how long a run takes.
    pub fn expect(&mut self, usual_time: Duration) {
        self.usual_time = Some(usual_time);
    }

    pub fn run(&self, trial: Trial) -> Result<Outcome> {
        let folder = self.folder()?;
        let guide = folder.path().join("guide.json");
        fs::write(&guide, serde_json::to_vec(&trial.guide)?).with_context(|| guide.display().to_string())?;
        let mut agent = self.agent.clone();
        agent.set("outfolder", folder.path().join(RECORDINGS));
        agent.set("explore", guide);
        agent.set("seed", trial.seed.to_string());
        agent.set("points", trial.points.name());
        let began = Instant::now();
        let command = recording_command(agent, &self.command[0], &self.command[1..]);
        let end = self.run_into(command, &folder.path().join(OUTPUT))?;
        Outcome::read(trial, folder, end, began.elapsed(), self.allows_uncaught)
    }

    /// Replays a history, and returns how that ended and what it printed.
    pub fn replay(&self, history: &History) -> Result<(End, String)> {
        let folder = self.folder()?;
        let output = folder.path().join(OUTPUT);
        let end = self
            .run_into(Replay::prepare(history, self.agent.clone(), Changes::default())?.command, &output)?;
        Ok((end, super::outcome::last_of(&output)))
    }

    /// What a command prints on stdout within `limit`.
    pub fn ask(&self, mut command: Command, limit: Duration) -> Result<Vec<u8>> {
        let folder = self.folder()?;
        let answer = folder.path().join(OUTPUT);
        command.stdout(File::create(&answer)?).stderr(Stdio::null());
        self.supervise(command, limit)?;
        Ok(fs::read(answer)?)
    }

    fn folder(&self) -> Result<TempDir> {
        let scratch: PathBuf = self.scratch.path().into();
        // `mvn clean` deletes an output folder that lies in `target`.
        (fs::create_dir_all(&scratch).and_then(|()| TempDir::with_prefix_in("run-", &scratch)))
            .with_context(|| format!("cannot write to {}", scratch.display()))
    }

    /// Runs the program, with all that it prints going to one file.
    fn run_into(&self, mut command: Command, output: &Path) -> Result<End> {
        let output = File::create(output).with_context(|| output.display().to_string())?;
        command.stdout(output.try_clone()?).stderr(output);
        let by_measure = self.usual_time.map_or(FIRST_LIMIT, |usual| SHORTEST_LIMIT.max(usual * SLOWDOWN));
        self.supervise(command, self.timeout.unwrap_or(by_measure))
    }

    /// Runs `command` to its end, which no process of its group outlives.
    fn supervise(&self, mut command: Command, limit: Duration) -> Result<End> {
        end_with_us(command.stdin(Stdio::null()).process_group(0));
        let mut child = command.spawn().with_context(|| cannot_start(&command))?;
        let group = Pid::from_child(&child);
        let cut_short = thread::scope(|scope| {
            let (running, ended) = crossbeam_channel::bounded::<()>(0);
            scope.spawn(move || {
                // The child stays a zombie, so that its group's id is not reused before the kill.
                _ = retry_on_intr(|| {
                    waitid(WaitId::Pid(group), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
                });
                drop(running);
            });
            let cut_short = select! {
                recv(ended) -> _ => None,
                recv(self.interrupts) -> _ => Some(End::Interrupted),
                default(limit) => Some(End::TimedOut(limit)),
            };
            _ = kill_process_group(group, Signal::KILL);
            cut_short
        });
        let status = child.wait()?;
        Ok(cut_short.unwrap_or(End::Exited(status)))
    }
}
