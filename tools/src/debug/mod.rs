//! Replays under a debugger, and up to a chosen moment.

mod address;
mod failure;
mod interference;
mod packet;
mod proxy;
mod session;
mod stop_at;
mod stop_event;

pub use address::Address;
pub use failure::{find_failure, prepare_search};
pub use session::Session;
pub use stop_at::StopAt;

/// The word of the agent's option `debug` that says that the JDWP agent comes next.
pub const WITH_DEBUGGER: &str = "jdwp";

/// Shows the user a message.
pub type Tell = fn(&str);
