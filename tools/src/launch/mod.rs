//! Builds the commands that run a program under the agent.

mod agent;
mod embedded;
mod jvm_options;
mod marks;
mod quiet;
mod record;
mod replay;
mod status;

pub use agent::{Agent, find_library};
pub use marks::Marks;
pub use quiet::run_quietly;
pub use record::{is_java, recording_command};
pub use replay::{Changes, Expansion, Replay, ends_at_a_bug};
pub use status::{CUT, DEADLOCKED, GAVE_UP, cannot_start, shell_status};
