//! A worker: reads a task from each line of stdin, and answers each with a line on stdout.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};
use wiretap_datasets::batch::{Digests, Record};
use wiretap_datasets::dataset::Status;

use super::{Task, attempt};
use crate::recording::process_tree;
use crate::recording::supervisor::Supervisor;

const LOCK_POLL: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Skipped,
    Ran {
        status: Status,
        error: Option<String>,
    },
    /// Not the program's failure but ours, such as a full disk.
    Failure(String),
}

pub struct Worker {
    pub supervisor: Supervisor,
    digests: Option<Digests>,
}

/// Works until stdin closes.
pub fn serve() -> Result<()> {
    process_tree::adopt_orphans();
    let mut worker = Worker { supervisor: Supervisor::new(None)?, digests: None };
    for line in io::stdin().lines().map_while(Result::ok) {
        let reply = match worker.perform(&serde_json::from_str(&line)?) {
            Ok(Some(reply)) => reply,
            Ok(None) => break,
            Err(error) => Reply::Failure(format!("{error:#}")),
        };
        writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
    }
    Ok(())
}

impl Worker {
    /// Whether `collect` has gone, or this process was asked to stop.
    pub fn must_stop(&mut self) -> bool {
        // No task arrives while one is being done, so all that stdin can have is its end.
        let has_ended =
            poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&Timespec::default())) == Ok(1);
        self.supervisor.was_interrupted() || has_ended
    }

    /// `None` if it had to stop.
    fn perform(&mut self, task: &Task) -> Result<Option<Reply>> {
        let (store, name) = (&task.settings.store, &task.program.name);
        let slot = loop {
            if self.must_stop() {
                return Ok(None);
            }
            match store.take(name)? {
                Some(slot) => break slot,
                None => thread::sleep(LOCK_POLL),
            }
        };
        let mut digests = self.digests.take().unwrap_or_else(|| Digests::new(store.folder()));
        let mut reply = Some(Reply::Skipped);
        if !task.is_done(&mut digests) {
            let mut record = Record { provenance: attempt::provenance(task), files_used: 0 };
            slot.write(&record)?;
            attempt::run(task, self, &mut record.provenance)?;
            record.files_used = digests.of_files_used(&task.program, &store.folder_of(name));
            slot.write(&record)?;
            let (status, error) = (record.status(), record.provenance.error);
            reply = (status != Status::Interrupted).then_some(Reply::Ran { status, error });
        }
        self.digests = Some(digests);
        Ok(reply)
    }
}
