//! Builds the commands that run a program under the agent.

mod agent;
mod embedded;
mod jvm_options;
mod marks;
mod quiet;
mod record;
mod replay;

pub use agent::{Agent, find_library};
pub use marks::Marks;
pub use quiet::{GAVE_UP, run_quietly};
pub use record::{is_java, recording_command};
pub use replay::{Changes, Expansion, Replay};
