//! The command that records a program.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::Agent;
use super::jvm_options::{TOOL_OPTIONS, variable_with};

const GRADLE_OPTIONS: &str = "GRADLE_OPTS";
/// A daemon that is running already may lack the agent, and a new one could hand it to later builds.
const NO_GRADLE_DAEMON: &str = "-Dorg.gradle.daemon=false";

/// Whether `program` is the JDK's launcher, and so is exactly one JVM.
pub fn is_java(program: &OsStr) -> bool {
    Path::new(program).file_name().is_some_and(|name| name == "java")
}

/// Runs `program` with `agent` in its JVM or, if it is not `java`, in every JVM that it starts.
pub fn recording_command(agent: Agent, program: &OsStr, arguments: &[OsString]) -> Command {
    let mut command = Command::new(program);
    if is_java(program) {
        command.arg(agent.into_flag());
    } else {
        for (name, option) in [(TOOL_OPTIONS, agent.into_flag()), (GRADLE_OPTIONS, NO_GRADLE_DAEMON.into())] {
            command.env(name, variable_with(&env::var_os(name).unwrap_or_default(), &option));
        }
    }
    command.args(arguments);
    command
}
