//! What comes to the program unasked: signals, agents that attach, and references that the collector has cleared.
//!
//! The JVM's thread that brings one *visits* the schedule: it waits for a turn, logs what it brings, and does its
//! work in that turn. In a replay nothing comes, and the agent's courier thread makes the visits that are logged.

use std::cell::Cell;
use std::ffi::{CStr, CString};

use parking_lot::{Condvar, Mutex};
use wiretap_history::{Input, Source};

use super::{SCHEDULED, deadlock, is_observed, serial};
use crate::jvm::{Argument, Env, NativeCall, Vm};
use crate::{FAILED, agent, platform, stop};

/// The values of `Source::Arrival`. Any other is the number of a signal.
const REFERENCES: i64 = -1;
const AGENT: i64 = -2;

/// The signals with which a user or a time limit ends a program that hangs.
const ENDING_SIGNALS: [i32; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

static COURIER: (Mutex<()>, Condvar) = (Mutex::new(()), Condvar::new());

thread_local! {
    static BRINGS_SIGNAL: Cell<bool> = const { Cell::new(false) };
}

/// Tells the courier of a recording to look for work, or for the JVM's exit.
pub fn wake_courier() {
    let _lock = COURIER.0.lock();
    COURIER.1.notify_one();
}

/// The body of the courier thread.
pub fn run_courier(env: Env) {
    let serial = serial();
    let has_work = || {
        let is_idle = |(): &mut ()| serial.scheduler.is_running() && !serial.references.has_collected();
        COURIER.1.wait_while(&mut COURIER.0.lock(), is_idle);
        serial.scheduler.is_running()
    };
    while (serial.is_replay() || has_work()) && env.frame(|env| serial.scheduler.arrive(env)) {
        env.frame(|env| {
            match announce(env, REFERENCES, &[]) {
                (REFERENCES, _) => serial.references.deliver(env),
                (AGENT, bytes) => attach_again(&bytes),
                (signal, _) => raise_again(env, signal as i32),
            }
            serial.scheduler.depart(env);
        });
    }
}

/// Logs what a visitor brings, or in a replay says what that was.
fn announce(env: Env, value: i64, bytes: &[u8]) -> (i64, Vec<u8>) {
    let real = Input { source: Source::Arrival, value, bytes };
    serial().inputs.exchange(env, real, |arrival| (arrival.value, arrival.bytes.to_vec()))
}

/// `Wiretap.signalArrives`, at the start of the JDK's `Signal.dispatch`.
pub fn signal_arrives(call: &NativeCall) -> i64 {
    let (env, signal) = (call.env, call.number(1));
    match (SCHEDULED.get(), serial().is_replay()) {
        (Some(_), _) => {}
        (None, true) => stop(128 + signal as i32, format!("signal {signal} has ended the replay")),
        (None, false) => {
            BRINGS_SIGNAL.set(serial().scheduler.arrive(env));
            announce(env, signal, &[]);
        }
    }
    0
}

/// `Wiretap.signalDispatched`.
pub fn signal_dispatched(call: &NativeCall) -> i64 {
    if BRINGS_SIGNAL.take() {
        serial().scheduler.depart(call.env);
    }
    0
}

/// Wraps `Signal.raise0`. The signal's arrival is in the log.
pub fn raise(call: &NativeCall) -> i64 {
    if serial().is_replay() && is_observed() { 0 } else { call.proceed() }
}

fn raise_again(env: Env, signal: i32) {
    if let Some(token) = serial().scheduler.token().filter(|_| ENDING_SIGNALS.contains(&signal)) {
        deadlock::stop_at_cycle(env, &token);
    }
    let class = env.find_class(if agent().plan.release == 8 {
        c"sun/misc/Signal"
    } else {
        c"jdk/internal/misc/Signal"
    });
    let dispatch = class.and_then(|class| env.static_method(class, c"dispatch", c"(I)V"));
    dispatch.expect("the JDK dispatches signals").call(env, [Argument::Int(signal)]);
}

/// Surrounds `attach`, the call of an agent's `Agent_OnAttach`.
pub fn agent_attaches<T>(library: &CStr, options: &CStr, attach: impl FnOnce() -> T) -> T {
    let (serial, bytes) = (serial(), [library.to_bytes_with_nul(), options.to_bytes()].concat());
    let arrive = |env: Env| serial.scheduler.arrive(env).then(|| announce(env, AGENT, &bytes));
    let is_visiting = !serial.is_replay() && Vm::with_current_env(arrive).flatten().is_some();
    let result = attach();
    if is_visiting {
        Vm::with_current_env(|env| env.despite_exception(|| serial.scheduler.depart(env)));
    }
    result
}

fn attach_again(logged: &[u8]) {
    let mut parts = logged.splitn(2, |&byte| byte == 0).map(|part| CString::new(part).unwrap_or_default());
    let (mut library, options) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    // The JDK may be elsewhere now.
    const FOR_JAVA_AGENTS: &[u8] = b"/libinstrument.so";
    if library.as_bytes().ends_with(FOR_JAVA_AGENTS) {
        let folder = agent().jvmti.property(c"sun.boot.library.path").unwrap_or_default();
        library = CString::new([folder.as_bytes(), FOR_JAVA_AGENTS].concat()).unwrap_or_default();
    }
    let entry = platform::Library::load(&library).and_then(|library| library.symbol(c"Agent_OnAttach"));
    match entry {
        Some(entry) => Vm::attach_agent(entry, &options),
        None => stop(FAILED, format!("cannot load {library:?}, an agent that attached to the recording")),
    }
}
