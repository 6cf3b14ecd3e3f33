//! Notes on a run.

use std::ffi::OsString;
use std::fmt;

use serde::Serialize;

use crate::{SiteId, ThreadId};

/// A fact learnt during the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// A thread got its number.
    Thread {
        /// Its number.
        thread: ThreadId,
        /// Its name at that moment.
        name: String,
    },
    /// The program read an environment variable.
    Variable {
        /// The variable.
        name: OsString,
        /// Its value; `None` if unset.
        value: Option<OsString>,
    },
    /// The program read the whole environment: no variable was set but those noted.
    WholeEnvironment,
    /// Reflection, a handle or native code got access to the fields of the class with this internal name.
    ExposedClass(String),
    /// The field write at this site can happen without an event.
    UnrecordedWrite(SiteId),
    /// Some code was not traced; this is a line of `skipped.txt`.
    Skipped {
        /// The class or method.
        what: String,
        /// Why.
        reason: String,
    },
    /// From this point on, a replay may diverge.
    Inexact {
        /// The count of points.
        point: u64,
        /// Why.
        reason: String,
    },
    /// The run got at least this far, in points. It tells where a cut history ends.
    Progress(u64),
    /// The program deadlocked.
    Deadlock {
        /// The count of points when that was seen.
        point: u64,
        /// The threads of the cycle, each waiting for the next. None if every thread waits for a wake-up.
        threads: Vec<ThreadId>,
    },
    /// The run was steered to a race or a deadlock: a [`Steered`](crate::steering::Steered), as JSON.
    Steered(String),
    /// `Runtime.halt` ended the run.
    Halted,
    /// A test framework reported on a test. One that was never started has only an outcome.
    Test {
        /// The thread that reported.
        thread: ThreadId,
        /// The count of points.
        point: u64,
        /// `class#method`, or the class alone if it failed or was skipped as a whole.
        name: String,
        /// What became of it.
        state: TestState,
        /// What failed or aborted it.
        exception: Option<Exception>,
    },
    /// A thread is dying of an exception.
    Uncaught {
        /// The thread.
        thread: ThreadId,
        /// The count of points.
        point: u64,
        /// What it did not catch.
        exception: Exception,
    },
    /// What the agent told `explore` about the schedule, as JSON.
    Explored(String),
}

/// How far a test has come. The codes are stored in histories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum TestState {
    /// It has no outcome yet.
    #[serde(rename = "unfinished")]
    Started = 0,
    /// It passed.
    Passed = 1,
    /// It failed.
    Failed = 2,
    /// It was disabled, or gave up on an assumption.
    Skipped = 3,
}

impl TestState {
    /// Every state, in order of code.
    pub const ALL: &[TestState] =
        &[TestState::Started, TestState::Passed, TestState::Failed, TestState::Skipped];
}

/// A `Throwable` of the program's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Exception {
    /// Its class, as Java spells it.
    pub class: String,
    /// The start of its message.
    pub message: Option<String>,
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.class)?;
        self.message.iter().try_for_each(|message| write!(f, ": {message}"))
    }
}
