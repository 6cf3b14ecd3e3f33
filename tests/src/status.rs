//! The exit statuses that Wiretap gives a JVM.

/// A replay has reached the end of a cut history.
pub const CUT: i32 = 123;
/// The threads are in a deadlock.
pub const DEADLOCKED: i32 = 124;
/// The agent refused to start, or a replay diverged.
pub const GAVE_UP: i32 = 125;
