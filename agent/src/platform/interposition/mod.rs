//! Puts the agent between the JDK's native libraries and the C library.
//!
//! The JDK's native methods differ from release to release, and build objects and exceptions. The calls that they
//! make of the C library are few, stable and plain. Given the same answers to those, the JDK does the same.

mod call;
mod function;
mod functions;
mod imports;
mod outputs;
mod resources;

pub use call::{Call, Caller, Outcome, unintercepted};
pub use function::{Role, Wait};
pub use functions::with_code;
pub use imports::intercept_libraries;
pub use outputs::Tape;
pub use resources::*;

/// Runs as the library loads. `wiretap-tools replay` preloads it, since the launcher reads files before any agent.
#[used]
#[unsafe(link_section = ".init_array")]
static LOADED: extern "C" fn() = {
    extern "C" fn loaded() {
        crate::jvm::guarded(crate::replay::system::preloaded);
    }
    loaded
};
