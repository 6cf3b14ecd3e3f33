//! Notes on a run.

use std::ffi::OsString;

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
        /// The threads of the cycle, each waiting for the next.
        threads: Vec<ThreadId>,
    },
    /// `Runtime.halt` ended the run.
    Halted,
}
