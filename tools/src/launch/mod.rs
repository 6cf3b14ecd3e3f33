//! Builds the commands that run a program under the agent.

mod agent;
mod jvm_options;
mod record;
mod replay;

pub use agent::{Agent, find_library};
pub use record::recording_command;
pub use replay::{Changes, Expansion, Replay};
