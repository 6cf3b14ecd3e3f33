//! Makes a run repeatable: threads take turns, and what reaches the program from outside is logged.
//!
//! Recording and replay run the same code. They differ only in where a decision or an input comes from.

pub mod arrivals;
pub mod blocking;
pub mod checked_io;
mod choosing;
mod cut;
mod deadlock;
pub mod divergence;
pub mod environment;
pub mod errand;
mod exploring;
pub mod figures;
pub mod finalizers;
pub mod hashes;
mod hidden_names;
pub mod inputs;
pub mod member_order;
mod policy;
pub mod references;
mod rules;
mod scheduler;
mod script;
pub mod snapshots;
pub mod steering;
mod strand;
#[cfg_attr(not(target_os = "linux"), path = "system/absent.rs")]
pub mod system;
pub mod thread_dumps;
pub mod time;
mod token;
pub mod traps;
mod turn;
mod vigil;
mod visits;
mod watchdog;

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use wiretap_history::{History, Names, Note, ThreadId};

pub use self::cut::end_replay;
use self::finalizers::Finalizers;
use self::hashes::Hashes;
use self::inputs::Inputs;
use self::references::References;
pub use self::rules::Rules;
use self::scheduler::Scheduler;
use crate::jvm::{Env, Jvmti, NativeCall, Object};
use crate::output::ReplayJournals;
use crate::{FAILED, agent, stop};

/// The state of a run whose threads take turns.
pub struct Serial {
    pub scheduler: Scheduler,
    pub hashes: Hashes,
    inputs: Inputs,
    finalizers: Finalizers,
    references: References,
    pub has_virtual_time: bool,
    /// In a replay.
    recorded: Option<Recorded>,
}

struct Recorded {
    history: History,
    names: Names,
    /// The last count of points that the recording noted.
    progress: u64,
    /// Whether the recording stopped because every thread waited.
    ends_in_standstill: bool,
}

thread_local! {
    /// The current thread's number, while the scheduler governs it. The JVM's own threads have none.
    static SCHEDULED: Cell<Option<ThreadId>> = const { Cell::new(None) };
    /// Its number, while it has withdrawn.
    static WITHDRAWN: Cell<Option<ThreadId>> = const { Cell::new(None) };
    /// How deep the current thread is in work that happens at different moments in each run.
    static UNOBSERVED: Cell<u32> = const { Cell::new(0) };
}

/// How many threads are waiting for something that the program's other threads are unlikely to hold up.
static EXCUSED: AtomicU32 = AtomicU32::new(0);

/// The count of points at the scheduler's latest look, for code that cannot ask the JVM.
static LATEST_POINT: AtomicU64 = AtomicU64::new(0);

impl Recorded {
    fn read(history: History) -> Result<Recorded> {
        let notes = history.notes()?;
        let ends_in_standstill =
            notes.iter().any(|note| matches!(note, Note::Deadlock { threads, .. } if threads.is_empty()));
        let progress = notes.into_iter().rev().find_map(|note| match note {
            Note::Progress(point) => Some(point),
            _ => None,
        });
        Ok(Recorded { names: history.names()?, progress: progress.unwrap_or(0), ends_in_standstill, history })
    }
}

impl Serial {
    /// Called on the thread that will be `main`. `new_tags` makes a JVMTI environment that can tag objects.
    pub fn new(
        seed: u64,
        rules: Rules,
        journals: Option<ReplayJournals>,
        history: Option<History>,
        has_ids: bool,
        new_tags: impl Fn() -> Result<Jvmti>,
    ) -> Result<Serial> {
        SCHEDULED.set(Some(0));
        let (schedule, inputs) = journals.map(|journals| (journals.schedule, journals.inputs)).unzip();
        Ok(Serial {
            has_virtual_time: rules.time.is_some(),
            scheduler: Scheduler::new(rules, schedule),
            hashes: Hashes::new(seed, has_ids.then(&new_tags).transpose()?),
            finalizers: Finalizers::new(new_tags()?),
            references: References::default(),
            inputs: Inputs::new(
                history.as_ref().filter(|_| !steering::is_steered()).map(History::inputs),
                inputs,
            ),
            recorded: history.map(Recorded::read).transpose()?,
        })
    }

    pub fn is_replay(&self) -> bool {
        self.recorded.is_some()
    }

    pub fn start(&self, env: Env, main: Object) -> Result<()> {
        if agent().plan.release >= 21 {
            back_virtual_threads_by_os_threads(env)
                .context("cannot give virtual threads threads of their own")?;
        }
        self.scheduler.start(env, main);
        let threads = &agent().java().threads;
        threads.start_hidden(env, c"Wiretap watchdog", watchdog::run).context("cannot start the watchdog")?;
        if agent().plan.serves_inputs {
            threads
                .start_hidden(env, c"Wiretap courier", arrivals::run_courier)
                .context("cannot start a thread")?;
        }
        Ok(())
    }

    /// Ends the logs, and in a replay checks that both were used up.
    pub fn finish(&self, env: Env) {
        if is_halting(env) {
            agent().output.note(&Note::Halted);
        }
        self.scheduler.finish(env);
        self.inputs.finish(env);
        arrivals::wake_courier();
        system::finish();
    }

    /// Stops a replay if the recording knew this class with other bytes.
    pub fn check_class(&self, env: Env, name: &str, checksum: u32) {
        let Some(recorded) = &self.recorded else { return };
        let mut known = recorded.names.named(name).filter(|class| class.checksum != 0).peekable();
        if known.peek().is_some() && known.all(|class| class.checksum != checksum) {
            divergence::diverged(
                env,
                &format!("the class {name} as it was recorded"),
                "a different class file",
            );
        }
    }

    pub fn check_status(&self, status: Option<i32>) {
        let recorded = self.recorded.as_ref().and_then(|recorded| recorded.history.ending()?.status);
        if let Some((recorded, status)) = recorded.zip(status).filter(|(recorded, status)| recorded != status)
        {
            stop(FAILED, format!("replay diverged: expected the exit status {recorded}, found {status}"));
        }
    }
}

/// Whether the program has called `Runtime.halt`, which skips its shutdown hooks.
fn is_halting(env: Env) -> bool {
    let jvmti = agent().jvmti;
    let is_runtime = |method| {
        jvmti.declaring_class(env, method).is_some_and(|c| jvmti.class_name(c) == "java/lang/Runtime")
    };
    jvmti.stack(None, 3).into_iter().any(|method| is_runtime(method) && jvmti.method_name(method).0 == "halt")
}

/// Says in the history, once for each reason, that a replay may diverge from here on.
fn note_inexact(reason: &str) {
    static NOTED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut noted = NOTED.lock();
    if noted.iter().all(|known| known != reason) {
        noted.push(reason.into());
        agent().output.note(&Note::Inexact { point: latest_point(), reason: reason.into() });
    }
}

fn latest_point() -> u64 {
    LATEST_POINT.load(Ordering::Relaxed)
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

/// `Wiretap.withdraw`. The thread keeps its turn while it waits for the collector, however long that takes in a run.
pub fn withdraw(_: &NativeCall) -> i64 {
    if let Some(me) = SCHEDULED.take() {
        WITHDRAWN.set(Some(me));
        EXCUSED.fetch_add(1, Ordering::Relaxed);
    }
    0
}

/// `Wiretap.comeBack`.
pub fn come_back(_: &NativeCall) -> i64 {
    if let Some(me) = WITHDRAWN.take() {
        SCHEDULED.set(Some(me));
        EXCUSED.fetch_sub(1, Ordering::Relaxed);
    }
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
