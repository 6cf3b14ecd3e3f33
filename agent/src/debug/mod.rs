//! Lets a debugger watch a replay without changing it, and stops the replay where asked.

use anyhow::Result;

use crate::jvm::{Env, Object, Vm};
use crate::options::Options;

/// Runs in `Agent_OnLoad`, once the agent exists.
pub fn load(_vm: Vm, _options: &Options) -> Result<()> {
    Ok(())
}

/// Runs when the JVM has started, and the shim is defined.
pub fn start(_env: Env) -> Result<()> {
    Ok(())
}

/// Runs as the JVM of a serial run exits.
pub fn finish(_env: Env) {}

/// The count of points at which `slice_ended` must be called.
pub fn next_stop() -> u64 {
    u64::MAX
}

/// Runs at the end of each slice, once the thread has its turn again.
pub fn slice_ended(_env: Env) {}

/// Whether a debugger keeps the program from running, so that the watchdog must wait.
pub fn holds_the_program() -> bool {
    false
}

/// A test failed with `exception`, or else a thread died of it.
pub fn failed(_env: Env, _exception: Object, _in_test: bool) {}
