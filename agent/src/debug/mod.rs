//! Lets a debugger watch a replay without changing it, and stops the replay where asked.
//!
//! The debugger talks to the JDK's own JDWP agent, through the proxy in `wiretap-tools`. `jvm::debugger` wraps
//! that agent's calls and callbacks, and asks this module what to do about them.

mod guest;
mod request;
mod shim_frames;
mod stop;
mod throws;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use wiretap_history::{Kinds, is_agent_flag};

pub use self::guest::{SUSPENDED, as_guest, holds_the_program, is_guest};
use self::request::{Request, Target};
pub use self::shim_frames::{is_shim, shim_depth};
use self::stop::Stop;
pub use self::stop::pause;
use self::throws::{Counter, Search};
use crate::jvm::{Capabilities, Env, Object, Vm, debugger};
use crate::options::Options;
use crate::wiretaps::Plan;
use crate::{agent, replay};

/// The state of a replay that is debugged, stopped or searched.
struct Debugging {
    has_debugger: bool,
    stop: Option<Stop>,
    throws: Counter,
    search: Option<Search>,
}

static DEBUGGING: OnceLock<Debugging> = OnceLock::new();

fn pending_stop() -> Option<&'static Stop> {
    DEBUGGING.get()?.stop.as_ref().filter(|stop| stop.is_pending())
}

pub fn has_debugger() -> bool {
    DEBUGGING.get().is_some_and(|debugging| debugging.has_debugger)
}

/// A stop at an event counts events, and so needs the probes of a full history.
pub fn with_needed_probes(plan: Plan, options: &Options) -> Result<Plan> {
    let request = options.debug.as_deref().map(str::parse::<Request>).transpose()?;
    if !matches!(request, Some(Request { target: Some(Target::Event(_)), .. })) {
        return Ok(plan);
    }
    // Recorders get whole batches, and expect no kind that none of them asked for.
    ensure!(
        options.logs_events() || !plan.kinds.intersects(Kinds::HISTORY),
        "to stop at a position with an ordinal under these recorders, add BinaryHistoryLogger to them"
    );
    Ok(Plan { kinds: plan.kinds.union(Kinds::HISTORY), receivers: true, ..plan })
}

/// Runs in `Agent_OnLoad`, once the agent exists.
pub fn load(vm: Vm, options: &Options) -> Result<()> {
    let Request { has_debugger, target, searches } = match &options.debug {
        Some(text) => text.parse()?,
        // A debugger that watches a recording is a guest too, since the replay will be without it.
        None if agent().serial.is_some() && is_debugger_next() => {
            Request { has_debugger: true, ..Request::default() }
        }
        None => return Ok(()),
    };
    if searches || matches!(target, Some(Target::Throw(_))) {
        vm.new_jvmti()?.report_throws()?;
    }
    if has_debugger {
        let tags = vm.new_jvmti()?;
        tags.request(Capabilities { tags: true, ..Default::default() })?;
        replay::serial().hashes.allow_stand_ins(tags);
        debugger::intercept_next_agent(vm);
        // JDK 8 would wait 6 s to show a thread that has no frame yet, as one has before its first turn.
        agent().hotspot().change_number(c"SuspendRetryCount", |retries| retries.min(2));
    }
    let (stop, search) = (target.map(Stop::new), searches.then(Search::default));
    DEBUGGING.get_or_init(|| Debugging { has_debugger, stop, throws: Counter::default(), search });
    Ok(())
}

/// Whether the agent that the JVM loads after this one is the JDWP agent.
fn is_debugger_next() -> bool {
    let options = agent().hotspot().jvm_options();
    let starting = |option: &OsString, starts: &[&str]| {
        starts.iter().any(|start| option.as_bytes().starts_with(start.as_bytes()))
    };
    let mut later = options.iter().skip_while(|option| !is_agent_flag(option.as_bytes())).skip(1);
    match later.find(|option| starting(option, &["-agentlib:", "-agentpath:", "-javaagent:"])) {
        Some(next) => starting(next, &["-agentlib:jdwp="]),
        // This form is loaded last, wherever it stands.
        None => options.iter().any(|option| starting(option, &["-Xrunjdwp:"])),
    }
}

/// Runs when the JVM has started, and the shim is defined.
pub fn start(env: Env) -> Result<()> {
    if DEBUGGING.get().is_some() {
        shim_frames::find_shim(env);
    }
    pending_stop().map_or(Ok(()), Stop::start)
}

/// Runs as the JVM of a serial run exits.
pub fn finish(_env: Env) {
    pending_stop().inspect(|stop| stop.missed("the run ends before it"));
}

/// The count of points at which `slice_ended` must be called.
pub fn next_stop() -> u64 {
    pending_stop().map_or(u64::MAX, Stop::next_point)
}

/// Runs at the end of each slice, before the thread is preempted.
pub fn slice_ended(env: Env) {
    pending_stop().inspect(|stop| stop.at_point(env));
}

/// Runs before each append to a watched lane. Says whether the watch goes on.
pub fn before_event(env: Env) -> bool {
    pending_stop().inspect(|stop| stop.at_event(env));
    pending_stop().is_some()
}

/// Runs for each throw, if the request needs that.
pub fn thrown(env: Env, exception: Object) {
    let Some(debugging) = DEBUGGING.get().filter(|_| replay::is_observed()) else { return };
    let throw = debugging.throws.next(env);
    debugging.search.as_ref().inspect(|search| search.note(env, exception, throw));
    pending_stop().inspect(|stop| stop.at_throw(env, exception, throw));
}

/// A test failed with `exception`, or else a thread died of it.
pub fn failed(env: Env, exception: Object, in_test: bool) {
    if let Some(search) = DEBUGGING.get().and_then(|debugging| debugging.search.as_ref()) {
        search.report(env, exception, in_test);
    }
}
