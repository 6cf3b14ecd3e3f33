//! One run of one program, within its limits.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result};
use rustix::process::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use wiretap_datasets::batch::java_version;
use wiretap_datasets::corpus::Program;
use wiretap_datasets::dataset::{Provenance, Status};
use wiretap_recorders::{Folder, MANIFEST};

use super::Task;
use super::worker::Worker;
use crate::expansion::host;
use crate::recording::process_tree;
use crate::recording::supervisor::{GRACE, end_all};

const STDOUT: &str = "stdout.txt";
const STDERR: &str = "stderr.txt";
/// The working folder of a program that names none.
const WORK: &str = "work";
/// How soon a limit is enforced.
const POLL: Duration = Duration::from_millis(100);
/// Measuring memory reads about every process of the machine, so it waits this many times as long as it took.
const SURVEY_SPACING: u32 = 50;
const LONGEST_SPACING: Duration = Duration::from_secs(2);
/// How much of the end of stderr is searched for a cause, and how much of that is kept.
const ERROR_WINDOW: u64 = 1 << 17;
const ERROR_LENGTH: usize = 300;

/// What is known of a run before it starts. If it never ends, that stands.
pub fn provenance(task: &Task) -> Provenance {
    let Program { java, args, directory, stdin, timeout, memory, .. } = &task.program;
    let text = |path: &Path| path.display().to_string();
    Provenance {
        status: Some(Status::Interrupted),
        started: UNIX_EPOCH.elapsed().ok().map(|since| since.as_millis() as u64),
        java: Some(text(java)),
        java_version: java_version(java),
        args: Some(args.clone()),
        directory: directory.as_deref().map(text),
        stdin: stdin.as_deref().map(text),
        timeout: Some(timeout.as_secs_f64()),
        memory: *memory,
        options: Some(task.settings.options.clone()),
        inputs: Some(task.inputs.clone()),
        host: Some(host()),
        wiretap: Some(env!("CARGO_PKG_VERSION").into()),
        ..Provenance::default()
    }
}

/// Runs the program until it and all that it started have ended, and notes how.
pub fn run(task: &Task, worker: &mut Worker, provenance: &mut Provenance) -> Result<()> {
    let (program, folder) = (&task.program, task.settings.store.folder_of(&task.program.name));
    let mut command = command(task, &folder).with_context(|| format!("cannot use {}", folder.display()))?;
    let stdin = program.stdin.as_ref().map_or(Ok(Stdio::null()), |path| File::open(path).map(Stdio::from));
    let started = Instant::now();
    let child = match stdin.and_then(|stdin| command.stdin(stdin).spawn()) {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            (provenance.status, provenance.error) =
                (Some(Status::Failed), Some(format!("cannot start: {error}")));
            return Ok(());
        }
    };
    let watched = watch(child, program, worker);
    provenance.seconds = Some(started.elapsed().as_millis() as f64 / 1000.0);
    // After SIGTERM, the agent still writes its counts.
    end_all(if matches!(watched, Ok(Err(Status::Timeout))) { GRACE } else { Duration::ZERO })?;

    let status = match watched? {
        Ok(exit) if exit.success() => {
            provenance.exit_code = Some(0);
            Status::Ok
        }
        // A scheduler signals the JVM along with us.
        Ok(_) if worker.must_stop() => Status::Interrupted,
        Ok(exit) => {
            (provenance.exit_code, provenance.signal) = (exit.code(), exit.signal());
            provenance.error = likely_cause(&folder.join(STDERR)).ok().flatten();
            failure(exit, provenance.error.as_deref().unwrap_or_default())
        }
        Err(status) => status,
    };
    provenance.status = Some(status);
    Ok(())
}

fn command(task: &Task, folder: &Path) -> Result<Command> {
    let program = &task.program;
    // A JVM that fails before the agent starts would leave the last run's tables in place.
    if folder.join(MANIFEST).exists() {
        Folder::claim(folder, false)?;
    }
    let mut command = Command::new(&program.java);
    command.arg(task.settings.agent_writing_to(folder)?.into_flag());
    // The rest is for the JVM itself. An `-Xmx` of the program's comes later, and wins.
    command.args(program.memory.map(|limit| format!("-Xmx{}k", limit / 4 * 3 / 1024)));
    if program.directory.is_none() {
        fs::create_dir_all(folder.join(WORK))?;
    }
    command.args(&program.args).current_dir(program.directory.clone().unwrap_or_else(|| folder.join(WORK)));
    command.stdout(File::create(folder.join(STDOUT))?).stderr(File::create(folder.join(STDERR))?);
    process_tree::end_with_us(command.process_group(0));
    Ok(command)
}

/// Waits for the JVM's exit, or else tells why it must be ended.
fn watch(child: Pid, program: &Program, worker: &mut Worker) -> Result<Result<ExitStatus, Status>> {
    let started = Instant::now();
    let mut next_survey = started;
    loop {
        let patience = program.timeout.saturating_sub(started.elapsed()).min(POLL);
        if let Some(exit) = worker.supervisor.await_end(child, patience) {
            return Ok(Ok(exit));
        } else if worker.must_stop() {
            return Ok(Err(Status::Interrupted));
        } else if started.elapsed() >= program.timeout {
            return Ok(Err(Status::Timeout));
        } else if let Some(limit) = program.memory
            && let now = Instant::now()
            && now >= next_survey
        {
            if process_tree::resident_bytes()? > limit {
                return Ok(Err(Status::OutOfMemory));
            }
            next_survey = now + (now.elapsed() * SURVEY_SPACING).min(LONGEST_SPACING);
        }
    }
}

fn failure(exit: ExitStatus, cause: &str) -> Status {
    // A JVM catches the signals that ask it to stop, and exits with 128 more.
    match exit.signal().or(exit.code().map(|code| code - 128)) {
        Some(SIGHUP | SIGINT | SIGKILL | SIGTERM) => Status::Killed,
        _ if exit.signal().is_some() => Status::Crashed,
        _ if cause.contains("java.lang.OutOfMemoryError") => Status::OutOfMemory,
        _ => Status::Failed,
    }
}

/// The last uncaught exception or error of the launcher's, or else the last line.
fn likely_cause(stderr: &Path) -> io::Result<Option<String>> {
    let (mut file, mut bytes) = (File::open(stderr)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(ERROR_WINDOW)))?;
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines().rev().filter(|line| line.starts_with(|c: char| !c.is_whitespace()));
    let telling = lines.clone().find(|line| line.starts_with("Exception") || line.starts_with("Error"));
    Ok(telling.or_else(|| lines.next()).map(|line| format!("{line:.ERROR_LENGTH$}")))
}
