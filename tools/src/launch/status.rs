//! How a process ends, or fails to begin.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

/// The exit status of a replay at the end of a cut history.
pub const CUT: i32 = 123;
/// That of one at a deadlock.
pub const DEADLOCKED: i32 = 124;
/// That of one that the agent has given up.
pub const GAVE_UP: i32 = 125;

/// The number that a shell would report.
pub fn shell_status(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// The context for an error in starting `command`.
pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}
