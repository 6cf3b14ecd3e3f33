//! Makes a run repeatable: threads take turns, and what reaches the program from outside is logged.
//!
//! Recording and replay run the same code. They differ only in where a decision or an input comes from.

pub mod blocking;
mod divergence;
pub mod environment;
pub mod finalizers;
pub mod hashes;
pub mod inputs;
pub mod io;
pub mod member_order;
mod policy;
mod scheduler;
mod script;
mod strand;
mod token;
mod turn;
mod watchdog;

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result};
use wiretap_history::{Ending, History, Names, ThreadId};

use self::finalizers::Finalizers;
use self::hashes::Hashes;
use self::inputs::Inputs;
use self::scheduler::Scheduler;
use self::script::Script;
use crate::jvm::{Env, Jvmti, NativeCall, Object};
use crate::output::ReplayJournals;
use crate::{FAILED, agent, stop};

/// The state of a run whose threads take turns.
pub struct Serial {
    pub scheduler: Scheduler,
    pub hashes: Hashes,
    inputs: Inputs,
    finalizers: Finalizers,
    /// In a replay.
    recorded: Option<Recorded>,
}

struct Recorded {
    names: Names,
    /// `None` if the history was cut.
    ending: Option<Ending>,
}

thread_local! {
    /// The current thread's number, while the scheduler governs it. The JVM's own threads have none.
    static SCHEDULED: Cell<Option<ThreadId>> = const { Cell::new(None) };
    /// How deep the current thread is in work that happens at different moments in each run.
    static UNOBSERVED: Cell<u32> = const { Cell::new(0) };
}

/// How many threads are waiting for something that the program's other threads are unlikely to hold up.
static EXCUSED: AtomicU32 = AtomicU32::new(0);

impl Serial {
    /// Called on the thread that will be `main`. `new_tags` makes a JVMTI environment that can tag objects.
    pub fn new(
        seed: u64,
        journals: Option<ReplayJournals>,
        history: Option<History>,
        has_ids: bool,
        new_tags: impl Fn() -> Result<Jvmti>,
    ) -> Result<Serial> {
        SCHEDULED.set(Some(0));
        let (schedule, inputs) = journals.map(|journals| (journals.schedule, journals.inputs)).unzip();
        let recorded =
            |history: &History| history.names().map(|names| Recorded { names, ending: history.ending() });
        Ok(Serial {
            scheduler: Scheduler::new(Script::new(seed, history.as_ref().map(History::schedule)), schedule),
            hashes: Hashes::new(seed, has_ids.then(&new_tags).transpose()?),
            finalizers: Finalizers::new(new_tags()?),
            inputs: Inputs::new(history.as_ref().map(History::inputs), inputs),
            recorded: history.as_ref().map(recorded).transpose()?,
        })
    }

    pub fn is_replay(&self) -> bool {
        self.recorded.is_some()
    }

    pub fn start(&self, env: Env, main: Object) -> Result<()> {
        if agent().release >= 21 {
            back_virtual_threads_by_os_threads(env)
                .context("cannot give virtual threads threads of their own")?;
        }
        self.scheduler.start(env, main);
        watchdog::start(env).context("cannot start the watchdog")
    }

    /// Ends the logs, and in a replay checks that both were used up.
    pub fn finish(&self, env: Env) {
        self.scheduler.finish(env);
        self.inputs.finish(env);
    }

    /// Stops a replay if the recording knew this class with other bytes.
    pub fn check_class(&self, env: Env, name: &str, checksum: u32) {
        let Some(recorded) = &self.recorded else { return };
        let mut known = recorded.names.named(name).filter(|class| class.traced).peekable();
        if known.peek().is_some() && known.all(|class| class.checksum != checksum) {
            divergence::diverged(
                env,
                &format!("the class {name} as it was recorded"),
                "a different class file",
            );
        }
    }

    pub fn check_status(&self, status: Option<i32>) {
        let recorded = self.recorded.as_ref().and_then(|recorded| recorded.ending?.status);
        if let Some((recorded, status)) = recorded.zip(status).filter(|(recorded, status)| recorded != status)
        {
            stop(FAILED, format!("replay diverged: expected the exit status {recorded}, found {status}"));
        }
    }
}

pub fn serial() -> &'static Serial {
    agent().serial.as_ref().expect("only a serial run installs this hook")
}

/// Whether what the current thread does now will happen at the same moment in a replay.
pub fn is_observed() -> bool {
    SCHEDULED.get().is_some() && UNOBSERVED.get() == 0
}

/// How many preemption points all threads have passed.
pub fn points(env: Env) -> u64 {
    agent().java.get().map_or(0, |java| java.shim.points.get(env) as u64)
}

/// Runs `work`, which depends on the agent's options, without logging what it causes.
pub fn unobserved<T>(work: impl FnOnce() -> T) -> T {
    UNOBSERVED.set(UNOBSERVED.get() + 1);
    let result = work();
    UNOBSERVED.set(UNOBSERVED.get() - 1);
    result
}

/// Runs Java code that is no part of the recorded run: it passes no points, and nothing is logged.
pub fn paused<T>(env: Env, work: impl FnOnce() -> T) -> T {
    begin_pause(env);
    let result = work();
    env.despite_exception(|| end_pause(env));
    result
}

/// Runs `work` as if the current thread were one of the JVM's own.
fn unscheduled<T>(work: impl FnOnce() -> T) -> T {
    let me = SCHEDULED.take();
    let result = work();
    SCHEDULED.set(me);
    result
}

/// Runs `wait`, asking the watchdog for patience.
pub fn excused<T>(wait: impl FnOnce() -> T) -> T {
    EXCUSED.fetch_add(1, Ordering::Relaxed);
    let result = wait();
    EXCUSED.fetch_sub(1, Ordering::Relaxed);
    result
}

fn begin_pause(env: Env) {
    if UNOBSERVED.replace(UNOBSERVED.get() + 1) == 0 {
        serial().scheduler.set_unobserved(env, true);
    }
}

fn end_pause(env: Env) {
    if UNOBSERVED.replace(UNOBSERVED.get().saturating_sub(1)) == 1 {
        serial().scheduler.set_unobserved(env, false);
    }
}

/// `Wiretap.pause`.
pub fn pause(call: &NativeCall) -> i64 {
    begin_pause(call.env);
    0
}

/// `Wiretap.unpause`.
pub fn unpause(call: &NativeCall) -> i64 {
    end_pause(call.env);
    0
}

/// The JDK falls back on such threads where the JVM has no continuations.
fn back_virtual_threads_by_os_threads(env: Env) -> Option<()> {
    let support = env.find_class(c"jdk/internal/vm/ContinuationSupport")?;
    env.static_field::<u8>(support, c"SUPPORTED", c"Z")?.set(env, 0);
    Some(())
}

/// Counts occurrences of something since the latest point. Starting over at each point keeps one extra
/// occurrence, in some corner of the JDK, from shifting all that follow.
#[derive(Clone, Copy, Default)]
pub struct Ordinal {
    point: u64,
    count: u32,
}

impl Ordinal {
    fn at(&mut self, point: u64) -> &mut u32 {
        if self.point != point {
            *self = Ordinal { point, count: 0 };
        }
        &mut self.count
    }
}
