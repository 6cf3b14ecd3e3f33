//! The JVMTI agent, which [`library!`] makes into a library. `docs/architecture.md` follows an event through it.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux serves inputs"))]

mod build_tools;
mod classes;
mod debug;
mod events;
mod findings;
mod hooks;
mod jvm;
mod lifecycle;
mod marks;
mod mounts;
mod options;
mod output;
mod platform;
mod relaunch;
mod replay;
mod shim;
mod sparse;
mod stacks;
mod startup;
mod threads;
mod tuning;
mod wiretaps;

use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;

pub use {wiretap_history as history, wiretap_recorders as recorders};

use crate::jvm::{HotSpot, Jvmti, Vm};
#[doc(hidden)]
pub use crate::jvm::{is_library_name, on_load};

/// The exit status for a failure of Wiretap's own.
const FAILED: i32 = 125;

/// Everything that lasts for the run.
struct Agent {
    vm: Vm,
    jvmti: Jvmti,
    /// A second environment, for patching the JDK. Only it can retransform, so that another agent's
    /// retransformation does not bring the program's classes back to be rewritten again.
    jdk_patcher: Jvmti,
    /// `None` on another JVM, where only first entries can be recorded.
    hotspot: Option<HotSpot>,
    plan: wiretaps::Plan,
    catalog: classes::Catalog,
    generated: classes::GeneratedNames,
    findings: findings::Findings,
    output: output::Output,
    /// `None` if no recorder wants buffered events, or objects with labels.
    lanes: Option<events::Lanes>,
    thread_numbers: threads::Numbers,
    /// `None` if threads run in parallel.
    serial: Option<replay::Serial>,
    /// `None` unless the run takes stacks for a finding, or is or was steered to one.
    traps: Option<&'static replay::traps::Traps>,
    /// Set once the JVM can run Java code.
    java: OnceLock<Java>,
}

/// The agent's handles on Java classes.
struct Java {
    shim: shim::Shim,
    threads: threads::Fields,
    origins: classes::Origins,
    descriptors: replay::checked_io::Descriptors,
}

static AGENT: OnceLock<Agent> = OnceLock::new();

/// The agent. The JVM is asked to call back only once it exists.
fn agent() -> &'static Agent {
    AGENT.get().expect("the agent is loaded")
}

impl Agent {
    fn java(&self) -> &Java {
        self.java.get().expect("the JVM has started")
    }

    fn hotspot(&self) -> &HotSpot {
        self.hotspot.as_ref().expect("start-up refuses other JVMs")
    }
}

/// Prints one of the agent's rare messages.
fn tell(message: impl Display) {
    // A closed stderr is no reason to disturb the program.
    _ = std::io::stderr().write_all(format!("wiretap: {message}\n").as_bytes());
}

/// Ends the process, which the agent does only before `main` and in a replay.
fn stop(status: i32, message: impl Display) -> ! {
    tell(message);
    platform::exit_now(status)
}
