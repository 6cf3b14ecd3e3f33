//! What is known about a run before it starts.

use serde::{Deserialize, Serialize};

use crate::format::header as stored;
use crate::{Kinds, Launch};

/// The first block of a history.
///
/// It is stored as JSON under these names. A field that is added needs `#[serde(default)]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Names the recording. A history written by replaying it has the same id.
    #[serde(with = "stored")]
    pub recording: u128,
    /// Whether a replay wrote this history.
    pub replayed: bool,
    /// The Wiretap release that wrote it.
    pub writer: String,
    /// The user and machine that recorded it, as `uid@host`.
    pub origin: String,
    /// When the recording began, in milliseconds since 1970.
    pub started: u64,
    /// The JVM's name and build.
    pub jvm: String,
    /// How the JVM was started.
    pub launch: Launch,
    /// How the threads ran.
    pub threads: Threads,
    /// Seeds the schedule and the identity hashes.
    pub seed: u64,
    /// Where threads could be preempted.
    pub points: PointScope,
    /// The kinds of event that the history holds.
    #[serde(with = "stored")]
    pub kinds: Kinds,
    /// Which inputs the history holds.
    #[serde(default)]
    pub inputs: InputScope,
    /// Whether the history keeps the files that classes and resources came from.
    #[serde(default)]
    pub keeps_files: bool,
    /// Which corrections the recording agent had, of those that change a run. A replay has the same.
    #[serde(default)]
    pub revision: u32,
}

impl Header {
    /// The revision of new recordings. `docs/history-format.md` says what each has corrected.
    pub const REVISION: u32 = 2;
}

/// How a run's threads share the processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Threads {
    /// One at a time. The events are in their true total order, and the run can be replayed.
    Serial,
    /// As without Wiretap. Only the order within each thread and on each monitor is known.
    Parallel,
}

/// The rule that places preemption points in a method's original bytecode.
///
/// A rule never changes once released, since stored schedules count its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PointScope {
    /// The places where races usually show.
    Default,
    /// Every heap access too.
    All,
    /// Those, calls, and the accesses inside the JDK's collections that the program uses. Test frameworks have none.
    Collections,
}

impl PointScope {
    /// Every scope.
    pub const EACH: [PointScope; 3] = [PointScope::Default, PointScope::All, PointScope::Collections];

    /// Its value of the agent's option `points`.
    pub fn name(self) -> &'static str {
        match self {
            PointScope::Default => "default",
            PointScope::All => "all",
            PointScope::Collections => "collections",
        }
    }
}

/// The rule that says what is logged. Like a [`PointScope`], it never changes once released.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputScope {
    /// Clocks and random bytes. A replay does all other I/O again, and checks what it reads.
    #[default]
    Checked,
    /// The operating system's answers, signals and cleared references too. A replay does no I/O.
    Served,
}
