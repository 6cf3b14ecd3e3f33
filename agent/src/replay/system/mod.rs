//! What the operating system tells the program. A replay serves it all from the history, and does nothing.
//!
//! The program's own calls come in the same order in every run, and are logged so: see `ordered`. Those that load
//! classes come when the JIT pleases, so what they find is `kept`, and looked up by its path.

mod descriptors;
mod kept;
mod mappings;
mod ordered;
mod places;
mod processes;
mod waiting;

use std::env;
use std::path::Path;

use anyhow::Result;
use wiretap_history::{Header, History, KeptWriter, PRELOAD_VARIABLE};

use self::kept::{Archive, Keeper};
pub use self::kept::{fact, finish};
pub use self::ordered::{describe, has_effect};
use self::places::Places;
pub use self::processes::spawn;
pub use self::waiting::is_in_logged_call;
use super::{arrivals, cut, is_observed, serial};
use crate::jvm::{Jvmti, Vm};
use crate::platform::interposition::{self, Call, Caller, Outcome, Role};
use crate::{AGENT, FAILED, agent, stop};

/// Gives the launcher of a replay its kept files, long before the JVM starts the agent.
pub fn preloaded() {
    if let Some(path) = env::var_os(PRELOAD_VARIABLE) {
        let opened = History::open(Path::new(&path)).and_then(|history| Archive::open(&history));
        opened.unwrap_or_else(|error| stop(FAILED, error));
        interposition::intercept_libraries();
    }
}

/// Starts intercepting. `journal` is that of the history being written, if one is.
pub fn start(
    jvmti: Jvmti,
    header: &Header,
    recorded: Option<&History>,
    journal: Option<KeptWriter>,
) -> Result<()> {
    Places::set_jdk(jvmti.path_property(c"java.home").as_ref());
    match (recorded, journal) {
        (Some(history), journal) => {
            Archive::open(history)?;
            // An expansion can be replayed in its turn.
            if let Some(mut journal) = journal {
                history.kept(|record| agent().output.log(|| journal.push(&record)))?;
            }
        }
        (None, journal) => Keeper::start(header, journal),
    }
    interposition::intercept_libraries();
    Ok(())
}

/// Runs for each intercepted call.
pub fn handle(call: Call) -> Outcome {
    let is_replay = Archive::get().is_some();
    match call.function.role {
        Role::Attach => {
            let (library, options) = call.agent();
            arrivals::agent_attaches(library, options, || call.proceed())
        }
        Role::Abort => {
            cut::crashed();
            call.proceed()
        }
        Role::FreeAddresses if is_replay => call.success(0),
        Role::FreeAddresses => call.proceed(),
        Role::Unmap => mappings::unmap(call),
        // JDK 8 and 11 load the agent again to compile a call of a wrapper. A kept copy would be a second agent.
        _ if call.caller == Caller::Vm && call.names_the_agent() => call.proceed(),
        _ => {
            match is_ordered(&call).then(|| Vm::with_current_env(|env| ordered::call(env, call))).flatten() {
                Some(outcome) => outcome,
                None => kept::call(call),
            }
        }
    }
}

fn is_ordered(call: &Call) -> bool {
    let role = call.function.role;
    let opens_jdk_file =
        || role == Role::Open && call.only_reads() && call.path().is_some_and(Places::is_jdk_file);
    call.caller == Caller::Library
        && !matches!(role, Role::Resolve | Role::WorkingDirectory)
        && is_observed()
        && AGENT.get().is_some()
        && serial().inputs.is_open()
        && !opens_jdk_file()
        && !call.descriptor().is_some_and(descriptors::is_unordered)
        && !(role == Role::ReadFolder && descriptors::is_unordered_folder(call.word(0)))
}
