//! The command that records a program.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::Agent;
use super::jvm_options::{TOOL_OPTIONS, variable_with};

/// Runs `program` with `agent` in its JVM or, if it is not `java`, in every JVM that it starts.
pub fn recording_command(agent: Agent, program: &OsStr, arguments: &[OsString]) -> Command {
    let mut command = Command::new(program);
    if Path::new(program).file_name().is_some_and(|name| name == "java") {
        command.arg(agent.into_flag());
    } else {
        let inherited = env::var_os(TOOL_OPTIONS).unwrap_or_default();
        command.env(TOOL_OPTIONS, variable_with(&inherited, &agent.into_flag()));
    }
    command.args(arguments);
    command
}
