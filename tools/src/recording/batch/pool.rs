//! Hands tasks to the workers on this machine.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use wiretap_datasets::dataset::Status;

use super::worker::Reply;
use super::{Task, WORKER_COMMAND};
use crate::console::tell;
use crate::recording::process_tree;
use crate::recording::supervisor::{Supervisor, end_all};

/// How soon an interrupt is noticed.
const POLL: Duration = Duration::from_millis(100);

/// A worker's place in the pool and its reply, or `None` if it has ended.
type Message = (usize, Option<Reply>);

struct Pool<'a> {
    /// Each with the name of its last program.
    workers: Vec<(Child, String)>,
    channel: (Sender<Message>, Receiver<Message>),
    progress: &'a ProgressBar,
    supervisor: &'a mut Supervisor,
    ran: usize,
}

/// Has the tasks done, `jobs` at a time, and returns how many of their programs ran.
pub fn run(
    tasks: impl Iterator<Item = Result<Task>>,
    jobs: usize,
    progress: &ProgressBar,
    supervisor: &mut Supervisor,
) -> Result<usize> {
    // If a worker is killed, what its program started comes to us.
    process_tree::adopt_orphans();
    let channel = mpsc::channel();
    let mut pool = Pool { workers: Vec::new(), channel, progress, supervisor, ran: 0 };
    let outcome = pool.hand_out(tasks, jobs);
    pool.workers.iter_mut().for_each(|(worker, _)| worker.stdin = None);
    pool.workers.iter_mut().for_each(|(worker, _)| _ = worker.wait());
    end_all(Duration::ZERO)?;
    outcome.map(|()| pool.ran)
}

impl Pool<'_> {
    fn hand_out(&mut self, tasks: impl Iterator<Item = Result<Task>>, jobs: usize) -> Result<()> {
        for task in tasks {
            let task = task?;
            let line = serde_json::to_string(&task)? + "\n";
            let place = if self.workers.len() < jobs { self.start_worker()? } else { self.await_idle()? };
            let (worker, name) = &mut self.workers[place];
            *name = task.program.name;
            let input = worker.stdin.as_mut().expect("the pipe is open");
            // A closed pipe of our own must not pass for a reader who has had enough.
            input.write_all(line.as_bytes()).ok().with_context(|| lost(name))?;
        }
        (0..self.workers.len()).try_for_each(|_| self.await_idle().map(drop))
    }

    fn start_worker(&mut self) -> Result<usize> {
        let mut command = Command::new(env::current_exe()?);
        // In a group of its own, it outlives a signal to ours and can clean up.
        command.arg(WORKER_COMMAND).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut worker = command.spawn().context("cannot start a worker")?;
        let replies = BufReader::new(worker.stdout.take().expect("it is piped")).lines();
        let (place, sender) = (self.workers.len(), self.channel.0.clone());
        thread::spawn(move || {
            let replies = replies.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            replies.map(Some).chain([None]).try_for_each(|reply| sender.send((place, reply)))
        });
        self.workers.push((worker, String::new()));
        Ok(place)
    }

    /// Waits until a worker has done its task.
    fn await_idle(&mut self) -> Result<usize> {
        let (place, reply) = loop {
            anyhow::ensure!(!self.supervisor.was_interrupted(), "interrupted");
            match self.channel.1.recv_timeout(POLL) {
                Ok(message) => break message,
                Err(_) => self.progress.tick(),
            }
        };
        let name = &self.workers[place].1;
        match reply.with_context(|| lost(name))? {
            Reply::Skipped => {}
            Reply::Failure(message) => anyhow::bail!(message),
            Reply::Ran { status, error } => {
                self.ran += 1;
                if status != Status::Ok {
                    let error = error.map(|error| format!(": {error}")).unwrap_or_default();
                    self.progress.suspend(|| tell(format_args!("{name}: {status}{error}")));
                }
            }
        }
        self.progress.inc(1);
        Ok(place)
    }
}

fn lost(name: &str) -> String {
    format!("the process that watched '{name}' was ended; the same command resumes")
}
