//! A solver's process. Threads do the reading and writing, so that one that hangs cannot hold us.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;

use super::{Failure, SolverCommand};
use crate::deadline::Deadline;

const LONGEST_REPLY: usize = 64 << 20;

pub struct Process {
    child: Child,
    requests: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    pub fn start(solver: &SolverCommand) -> Result<Self, Failure> {
        let spawned =
            solver.command().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned.map_err(|error| Failure::Broken(format!("cannot be started: {error}")))?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (requests, unsent) = mpsc::channel::<String>();
        let (received, lines) = mpsc::sync_channel(1024);
        thread::spawn(move || unsent.iter().try_for_each(|request| stdin.write_all(request.as_bytes())));
        thread::spawn(move || {
            loop {
                let mut line = String::new();
                let read = (&mut stdout).take(LONGEST_REPLY as u64).read_line(&mut line);
                if !matches!(read, Ok(1..)) || received.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Self { child, requests, lines })
    }

    pub fn send(&self, commands: String) {
        // If the solver is gone, the next `receive` says so.
        _ = self.requests.send(commands);
    }

    /// The next word or parenthesised expression.
    pub fn receive(&self, deadline: &Deadline) -> Result<String, Failure> {
        let (mut reply, mut depth) = (String::new(), 0);
        while depth > 0 || reply.trim().is_empty() {
            if deadline.has_passed() || reply.len() > LONGEST_REPLY {
                return Err(Failure::Slow);
            }
            match self.lines.recv_timeout(Deadline::POLL) {
                Ok(line) if line.starts_with("(error") => {
                    return Err(Failure::Broken(format!("answered {}", line.trim())));
                }
                Ok(line) => {
                    depth += line.matches('(').count() as isize - line.matches(')').count() as isize;
                    reply += &line;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Failure::Broken("died".into())),
            }
        }
        Ok(reply.trim().into())
    }

    /// The answer to a `check-sat`.
    pub fn is_satisfiable(&self, deadline: &Deadline) -> Result<bool, Failure> {
        match self.receive(deadline)?.as_str() {
            "sat" => Ok(true),
            "unsat" => Ok(false),
            other => Err(Failure::Broken(format!("answered {other:.80}"))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
