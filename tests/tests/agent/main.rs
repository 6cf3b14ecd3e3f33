//! What users see of the agent and of `record` and `replay`, mostly on the primary JDK.

mod call_trace;
mod events;
mod example;
mod ground_truth;
mod inputs;
mod killed;
mod options;
mod original_options;
mod output_folder;
mod reachable;
mod recording;
mod unsoundness;
mod virtual_threads;

use anyhow::Result;
use wiretap_tests::{Case, Jdk, Program, Sandbox, repository};

/// Compiles `programs/<name>.java`, and makes an empty folder to run it in.
fn set_up(name: &str) -> Result<(Sandbox<'static>, Program)> {
    Ok((Sandbox::new(Jdk::primary())?, program(name)?))
}

fn program(name: &str) -> Result<Program> {
    program_for(Jdk::primary(), name)
}

fn program_for(jdk: &Jdk, name: &str) -> Result<Program> {
    Case::load(&repository().join(format!("tests/programs/{name}.java")))?.compile(jdk)
}
