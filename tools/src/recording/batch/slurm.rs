//! Runs a batch as a Slurm job array.
//!
//! The tasks that are left go into a plan in the shared folder, and each member of the array takes a shard of it.
//! The job's name follows from the folder, so a later `collect` finds the job of one that was killed.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use wiretap_datasets::batch::Shard;
use wiretap_tools::printable::shell_word;

use super::{Batch, WORKER_COMMAND, output_of, pool};
use crate::console::{self, tell};
use crate::recording::supervisor::Supervisor;

const FOLDER: &str = "slurm";
/// The controller is asked less often as the job goes on.
const SHORTEST_PAUSE: Duration = Duration::from_millis(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How many failures of `squeue` in a row are put down to a busy controller.
const PATIENCE: u32 = 10;

#[derive(clap::Args)]
#[group(skip)]
pub struct Slurm {
    /// An option for sbatch, as in --sbatch=--partition=short; may be repeated
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// The most tasks in the job array; with more programs, each task runs several
    #[arg(long, value_name = "N", requires = "slurm", default_value = "1000")]
    array_size: std::num::NonZeroUsize,
}

impl Slurm {
    /// Submits the programs that are left, waits for them, and returns their number.
    pub(super) fn run(
        &self,
        batch: &Batch,
        jobs: Option<usize>,
        supervisor: &mut Supervisor,
    ) -> Result<usize> {
        let folder = batch.settings.store.folder().canonicalize()?.join(FOLDER);
        let mut hasher = DefaultHasher::new();
        (&folder, batch.shard).hash(&mut hasher);
        let name = format!("wiretap-{:016x}", hasher.finish());
        if let earlier @ 1.. = queued(&name)? {
            tell(format_args!("waiting for the Slurm job {name}, which was submitted before"));
            await_job(&name, earlier, supervisor)?;
        }

        let plan = folder.join(format!("{name}.plan"));
        let programs =
            write_plan(batch, &plan).with_context(|| format!("cannot plan in {}", folder.display()))?;
        ensure!(!supervisor.was_interrupted(), "interrupted");
        if programs > 0 {
            let size = programs.min(self.array_size.get());
            let id = self.submit(&name, &plan, size, jobs)?;
            tell(format_args!(
                "submitted Slurm job {id}, with {size} tasks; their logs are in {}",
                folder.display()
            ));
            await_job(&name, size, supervisor)?;
        }
        fs::remove_file(plan)?;
        Ok(programs)
    }

    fn submit(&self, name: &str, plan: &Path, size: usize, jobs: Option<usize>) -> Result<String> {
        let (tools, words) = (shell_word(env::current_exe()?), shell_word(plan));
        let script =
            format!("exec {tools} {WORKER_COMMAND} --plan {words} --shard \"$SLURM_ARRAY_TASK_ID/{size}\"");
        // Slurm expands `%` in the path of a log, unless it is doubled.
        let logs = plan.with_file_name("").display().to_string().replace('%', "%%");
        let throttle = jobs.map(|jobs| format!("%{jobs}")).unwrap_or_default();
        let mut sbatch = Command::new("sbatch");
        sbatch.arg(format!("--output={logs}%A_%a.log")).args(&self.sbatch);
        sbatch.args(["--parsable", "--job-name", name, &format!("--array=0-{}{throttle}", size - 1)]);
        Ok(output_of(sbatch.args(["--wrap", &script]))?.trim().into())
    }
}

fn write_plan(batch: &Batch, path: &Path) -> Result<usize> {
    fs::create_dir_all(path.with_file_name(""))?;
    let (mut plan, mut digests, mut programs) = (BufWriter::new(File::create(path)?), batch.digests(), 0);
    for task in batch.tasks() {
        let task = task?;
        if !task.is_done(&mut digests) {
            // If its task never starts, the old results must not pass for new ones.
            batch.settings.store.take(&task.program.name)?.map_or(Ok(()), |slot| slot.forget())?;
            writeln!(plan, "{}", serde_json::to_string(&task)?)?;
            programs += 1;
        }
    }
    plan.flush()?;
    Ok(programs)
}

/// Runs a shard of the plan, as a member of the array.
pub fn run_array_task(plan: &Path, shard: Shard) -> Result<()> {
    let lines =
        BufReader::new(File::open(plan).with_context(|| format!("cannot read {}", plan.display()))?).lines();
    let ours = lines.enumerate().filter(|(place, _)| shard.has(*place));
    let tasks = ours.map(|(_, line)| Ok(serde_json::from_str(&line?)?));
    pool::run(tasks, 1, &ProgressBar::hidden(), &mut Supervisor::new(None)?).map(drop)
}

/// Waits until no task of the job is left. An interrupt cancels it.
fn await_job(name: &str, size: usize, supervisor: &mut Supervisor) -> Result<()> {
    let (progress, started, mut failures) = (console::batch_progress(size, "tasks"), Instant::now(), 0);
    loop {
        let next_look = Instant::now() + (started.elapsed() / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        while Instant::now() < next_look {
            if supervisor.was_interrupted() {
                output_of(Command::new("scancel").args(["--name", name])).inspect_err(|error| tell(error))?;
                bail!("interrupted");
            }
            thread::sleep(SHORTEST_PAUSE);
        }
        match queued(name) {
            Ok(0) => return Ok(()),
            Ok(left) => {
                progress.set_position(size.saturating_sub(left) as u64);
                failures = 0;
            }
            Err(_) if failures < PATIENCE => failures += 1,
            Err(error) => {
                return Err(error.context("lost sight of the job; the same command waits for it again"));
            }
        }
    }
}

/// How many of the job's tasks wait or run.
fn queued(name: &str) -> Result<usize> {
    let mut squeue = Command::new("squeue");
    squeue.args(["--noheader", "--all", "--array", "--format=%i", "--name", name]);
    // A user's own defaults could hide the job.
    for (variable, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
        squeue.env_remove(variable);
    }
    Ok(output_of(&mut squeue)?.lines().count())
}
