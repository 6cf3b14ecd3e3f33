//! A row of `runs.parquet`: how a program was run, and how it ended.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::table::Cells;

/// How a program's run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It exited with 0.
    Ok,
    /// It exited with another status, or could not start.
    Failed,
    /// A fault ended the JVM.
    Crashed,
    /// Someone else ended it.
    Killed,
    /// It reached its time limit.
    Timeout,
    /// It reached its memory limit, or died of an `OutOfMemoryError`.
    OutOfMemory,
    /// The collection was stopped while it ran.
    Interrupted,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

macro_rules! provenance {
    ($($(#[$doc:meta])* $column:ident: $type:ty,)*) => {
        /// What is known of a program's run.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        pub struct Provenance { $($(#[$doc])* pub $column: Option<$type>,)* }

        impl Provenance {
            pub(super) const COLUMNS: &[&str] = &[$(stringify!($column)),*];

            pub(super) fn cells(&self) -> Cells {
                vec![$(cell(&self.$column)),*]
            }
        }
    };
}

provenance! {
    /// How it ended.
    status: Status,
    /// The JVM's exit status.
    exit_code: i32,
    /// The signal that ended the JVM.
    signal: i32,
    /// For a run that failed, the line of its standard error that is likeliest to say why.
    error: String,
    /// When it started, in milliseconds since 1970.
    started: u64,
    /// How long it took.
    seconds: f64,
    /// The launcher.
    java: String,
    /// The version of its JDK.
    java_version: String,
    /// The launcher's arguments, without Wiretap's.
    args: Vec<String>,
    /// The working folder.
    directory: String,
    /// The file that it read as standard input.
    stdin: String,
    /// Its time limit, in seconds.
    timeout: f64,
    /// Its memory limit, in bytes.
    memory: u64,
    /// The agent's options.
    options: Vec<String>,
    /// A digest of all that the run depends on.
    inputs: String,
    /// The machine.
    host: String,
    /// The Wiretap release.
    wiretap: String,
}

/// A list is written as JSON.
fn cell(value: &impl Serialize) -> String {
    match serde_json::to_value(value).expect("no column is a map") {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}
