//! What came of one run, by its status and its JVMs' histories.

use std::fmt;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Serialize;
use tempfile::TempDir;
use wiretap_explore::{Remark, Segment, Survey, Trial};
use wiretap_findings::ThreadNames;
use wiretap_history::{Exception, FILE_NAME, History, Note, TestState, ThreadId};
use wiretap_tools::launch::shell_status;

use super::runner::End;
use crate::recording::NOTHING_RECORDED;

/// What a run's folder holds.
pub const OUTPUT: &str = "output.txt";
pub const RECORDINGS: &str = "recordings";

const LAST_BYTES: u64 = 1 << 16;

/// The first thing that went wrong in a run.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Failure {
    Test { name: String, exception: Option<Exception> },
    Uncaught { thread: String, exception: Exception },
    Deadlock { threads: Vec<String> },
    Status { status: i32 },
}

/// One recorded JVM.
pub struct Jvm {
    pub history: History,
    pub remarks: Vec<Remark>,
    notes: Vec<Note>,
}

pub struct Outcome {
    pub trial: Trial,
    pub end: End,
    pub time: Duration,
    pub failure: Option<Failure>,
    /// The one to blame, or else the one with the longest history.
    pub jvm: Option<Jvm>,
    /// One for each JVM, if this run was to survey them.
    pub surveys: Vec<Survey>,
    folder: TempDir,
}

impl Failure {
    /// Whether the two show the same bug, as far as that can be told. Messages and threads may differ.
    fn is_like(&self, other: &Failure) -> bool {
        self.essence() == other.essence()
    }

    fn essence(&self) -> (Option<&str>, Option<&str>, Option<i32>) {
        match self {
            Failure::Test { name, exception } => (Some(name), exception.as_ref().map(|it| &*it.class), None),
            Failure::Uncaught { exception, .. } => (None, Some(&exception.class), None),
            Failure::Deadlock { .. } => (None, None, None),
            Failure::Status { status } => (None, None, Some(*status)),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Test { name, exception: None } => write!(f, "the test {name} failed"),
            Failure::Test { name, exception: Some(exception) } => {
                write!(f, "the test {name} failed: {exception}")
            }
            Failure::Uncaught { thread, exception } => {
                write!(f, "the thread \"{thread}\" died of {exception}")
            }
            Failure::Deadlock { threads } if threads.is_empty() => f.write_str("every thread waits for good"),
            Failure::Deadlock { threads } => write!(f, "a deadlock of \"{}\"", threads.join("\", \"")),
            Failure::Status { status } => write!(f, "the exit status was {status}"),
        }
    }
}

impl Jvm {
    pub fn open(path: &Path) -> Result<Jvm> {
        let history = History::open(path)?;
        let notes = history.notes()?;
        Ok(Jvm { remarks: Remark::among(&notes).collect(), notes, history })
    }

    pub fn segments(&self) -> Result<Vec<Segment>> {
        Ok(Segment::all_of(self.history.schedule().collect::<Result<Vec<_>, _>>()?, &self.remarks))
    }

    pub fn thread_name(&self, wanted: ThreadId) -> String {
        ThreadNames::among(&self.notes).label(wanted)
    }

    pub fn woke_early(&self) -> bool {
        self.remarks.iter().any(|remark| matches!(remark, Remark::WokeEarly(_)))
    }

    fn survey(&self) -> Option<Survey> {
        self.remarks.iter().find_map(|remark| match remark {
            Remark::Surveyed(survey) => Some(survey.clone()),
            _ => None,
        })
    }

    fn marked_failure(&self, allows_uncaught: bool) -> Option<Failure> {
        self.notes.iter().find_map(|note| match note.clone() {
            Note::Test { name, state: TestState::Failed, exception, .. } => {
                Some(Failure::Test { name, exception })
            }
            Note::Uncaught { thread, exception, .. } if !allows_uncaught => {
                Some(Failure::Uncaught { thread: self.thread_name(thread), exception })
            }
            Note::Deadlock { threads, .. } => Some(Failure::Deadlock {
                threads: threads.into_iter().map(|id| self.thread_name(id)).collect(),
            }),
            _ => None,
        })
    }

    fn ended_well(&self) -> bool {
        self.history.ending().is_some_and(|ending| ending.status.unwrap_or(0) == 0)
    }

    /// Whether the JVM got as far as the program's code.
    fn has_begun(&self) -> Result<bool> {
        Ok(self.history.schedule().flatten().any(|entry| entry.point > 0)
            || self.history.names()?.classes().iter().any(|class| class.checksum != 0))
    }
}

impl Outcome {
    pub fn read(
        trial: Trial,
        folder: TempDir,
        end: End,
        time: Duration,
        allows_uncaught: bool,
    ) -> Result<Outcome> {
        let top = folder.path().join(RECORDINGS);
        let mut paths: Vec<_> =
            fs::read_dir(&top).into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.push(top);
        paths.retain(|path| path.join(FILE_NAME).is_file());
        // A JVM that was killed as it started may have left anything.
        let jvms: Vec<Jvm> = paths.iter().flat_map(|path| Jvm::open(path)).collect();
        let surveys = jvms.iter().filter_map(Jvm::survey).collect();
        let blame = |jvm: &Jvm| {
            (jvm.marked_failure(allows_uncaught).is_some(), !jvm.ended_well(), jvm.history.size())
        };
        let jvm = jvms.into_iter().max_by_key(blame);
        let mut failure = jvm.as_ref().and_then(|jvm| jvm.marked_failure(allows_uncaught));
        if let End::Exited(status) = end {
            let code = shell_status(status);
            let has_begun = |jvm: &Jvm| anyhow::Ok(code == 0 || failure.is_some() || jvm.has_begun()?);
            match jvm.as_ref().map(has_begun).transpose()? {
                Some(true) => {}
                None if code == 0 => bail!("{}; {}", NOTHING_RECORDED[0], NOTHING_RECORDED[1]),
                _ => {
                    last_lines(&last_of(&folder.path().join(OUTPUT)))
                        .into_iter()
                        .for_each(crate::console::tell);
                    bail!("the command exited with status {code} before any program ran");
                }
            }
            failure = failure.or((code != 0).then_some(Failure::Status { status: code }));
        }
        Ok(Outcome { trial, end, time, failure, jvm, surveys, folder })
    }

    pub fn fails_like(&self, failure: &Failure) -> bool {
        matches!(self.end, End::Exited(_)) && self.failure.as_ref().is_some_and(|own| own.is_like(failure))
    }

    /// The file with all that the command printed.
    pub fn output(&self) -> PathBuf {
        self.folder.path().join(OUTPUT)
    }
}

/// The end of what a command printed.
pub fn last_of(output: &Path) -> String {
    let mut bytes = Vec::new();
    _ = File::open(output).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LAST_BYTES)))?;
        file.take(LAST_BYTES).read_to_end(&mut bytes)
    });
    String::from_utf8_lossy(&bytes).into_owned()
}

/// As many of the last lines as suit a terminal.
pub fn last_lines(text: &str) -> Vec<String> {
    const SHOWN: usize = 20;
    let skipped = text.lines().count().saturating_sub(SHOWN);
    text.lines().skip(skipped).map(|line| line.replace('\t', "    ")).collect()
}
