//! Runs the programs of a corpus, here or on Slurm, and makes a dataset of what they leave.
//!
//! `collect` hands tasks to workers, which are processes that each watch one program at a time. A worker adopts
//! whatever its program starts, so it can end all of that. It does so too when its input closes, which is why even
//! `kill -9` of `collect` leaves no process behind. Only workers write results, each program's under a lock.

mod attempt;
mod pool;
mod slurm;
mod worker;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wiretap_datasets::Run;
use wiretap_datasets::batch::{Digests, Shard, Store};
use wiretap_datasets::corpus::{Corpus, Program};
use wiretap_datasets::dataset::{RowCounts, Status, Table, Writer};
use wiretap_tools::launch::Agent;

pub use self::slurm::{Slurm, run_array_task};
pub use self::worker::serve;
use super::supervisor::Supervisor;
use crate::console::{self, tell};

/// The hidden subcommand of a worker, and of a task in a job array.
pub const WORKER_COMMAND: &str = "collect-worker";

/// What is the same for every program.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub store: Store,
    pub library: PathBuf,
    /// The agent's options, each `key=value`.
    pub options: Vec<String>,
    /// Whether a program that ended badly runs again.
    pub retries: bool,
}

impl Settings {
    fn agent_writing_to(&self, folder: &Path) -> Result<Agent> {
        let mut agent = Agent::new(&self.library)?;
        agent.set("outfolder", folder);
        self.options
            .iter()
            .filter_map(|option| option.split_once('='))
            .for_each(|(key, value)| agent.set(key, value));
        Ok(agent)
    }
}

/// A program to run, unless that has been done.
#[derive(Serialize, Deserialize)]
struct Task {
    settings: Settings,
    program: Program,
    /// The digest of its inputs.
    inputs: String,
}

impl Task {
    fn is_done(&self, digests: &mut Digests) -> bool {
        let status = self.settings.store.finished(&self.program, &self.inputs, digests);
        status.is_some_and(|status| status == Status::Ok || !self.settings.retries)
    }
}

/// What a collection holds at its end.
#[derive(Default, Serialize)]
pub struct Outcome {
    /// How many programs were run now.
    pub ran: usize,
    /// How many had finished before.
    pub skipped: usize,
    /// How many have no results, as when Slurm cancelled their task.
    pub missing: usize,
    pub statuses: BTreeMap<Status, usize>,
    pub rows: RowCounts,
}

pub struct Batch {
    pub corpus: Corpus,
    pub shard: Shard,
    pub settings: Settings,
    /// The tables that the recorders write.
    pub tables: Vec<Table>,
}

impl Batch {
    /// Has the agent refuse a bad option once, and not in every program.
    pub fn try_options(&self) -> Result<()> {
        let Some(program) = self.corpus.programs().next().transpose()? else { return Ok(()) };
        let folder = tempfile::tempdir()?;
        let mut java = Command::new(&program.java);
        java.arg(self.settings.agent_writing_to(folder.path())?.into_flag()).arg("-version");
        java.current_dir(program.directory.as_deref().unwrap_or(folder.path()));
        output_of(&mut java).map(drop)
    }

    /// Runs the programs, `jobs` at a time, and writes the dataset.
    pub fn collect(&self, jobs: Option<usize>, slurm: Option<&Slurm>) -> Result<Outcome> {
        let mut supervisor = Supervisor::new(None)?;
        let size = (0..self.corpus.size()).filter(|&place| self.shard.has(place)).count();
        let ran = match slurm {
            Some(slurm) => slurm.run(self, jobs, &mut supervisor),
            None => {
                let jobs = jobs.or_else(|| Some(std::thread::available_parallelism().ok()?.get()));
                let progress = console::batch_progress(size, "programs");
                pool::run(self.tasks(), jobs.unwrap_or(1), &progress, &mut supervisor)
            }
        };
        stop_if_asked(&mut supervisor);
        let ran = ran?;
        let outcome = self.assemble(&mut supervisor);
        stop_if_asked(&mut supervisor);
        Ok(Outcome { ran, skipped: size - ran, ..outcome? })
    }

    fn digests(&self) -> Digests {
        Digests::new(self.settings.store.folder())
    }

    fn task(&self, program: Program, digests: &mut Digests) -> Task {
        let inputs = digests.of_inputs(&program, &self.settings.options);
        Task { settings: self.settings.clone(), program, inputs }
    }

    fn tasks(&self) -> impl Iterator<Item = Result<Task>> {
        let mut digests = self.digests();
        let ours = self.corpus.programs().enumerate().filter(|(place, _)| self.shard.has(*place));
        ours.map(move |(_, program)| Ok(self.task(program?, &mut digests)))
    }

    /// The dataset also gets what other shards have finished in the same folder.
    fn assemble(&self, supervisor: &mut Supervisor) -> Result<Outcome> {
        let store = &self.settings.store;
        let (mut writer, mut digests) = (Writer::create(store.folder())?, self.digests());
        self.tables.iter().try_for_each(|&table| writer.include(table))?;
        let mut outcome = Outcome::default();
        for (place, program) in self.corpus.programs().enumerate() {
            ensure!(!supervisor.was_interrupted(), "interrupted");
            let (program, is_ours) = (program?, self.shard.has(place));
            let name = program.name.clone();
            let Some(record) = store.record(&name) else {
                outcome.missing += usize::from(is_ours);
                continue;
            };
            if !is_ours && !self.task(program, &mut digests).is_done(&mut digests) {
                continue;
            }
            let run = Run::read(&store.folder_of(&name)).unwrap_or_else(|error| {
                tell(format_args!("the tables of '{name}' are left out: {error:#}"));
                outcome.missing += 1;
                Run::default()
            });
            writer.add(&name, &record.provenance, &run)?;
            *outcome.statuses.entry(record.status()).or_default() += 1;
        }
        Ok(Outcome { rows: writer.finish()?, ..outcome })
    }
}

fn stop_if_asked(supervisor: &mut Supervisor) {
    if supervisor.was_interrupted() {
        tell("interrupted; the same command resumes");
        supervisor.exit_if_interrupted();
    }
}

/// What a command that must succeed has printed.
fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot start {name}"))?;
    let complaint = Vec::from_iter(String::from_utf8_lossy(&output.stderr).lines()).join("; ");
    ensure!(output.status.success(), "{name} failed: {complaint}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
