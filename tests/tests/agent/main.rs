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
use wiretap_tests::{Jdk, Program, Sandbox};

/// Compiles `programs/<name>.java`, and makes an empty folder to run it in.
fn set_up(name: &str) -> Result<(Sandbox<'static>, Program)> {
    Sandbox::with_program(Jdk::primary(), name)
}
