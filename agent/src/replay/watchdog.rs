//! Keeps the program going when the holder blocks where the scheduler cannot see it.
//!
//! That happens while it waits for another thread's class initialiser, and in native code that is not wrapped.
//! The watchdog suspends such a thread before it takes its token, so that threads still run one at a time.

use std::sync::atomic::Ordering;
use std::time::Duration;

use wiretap_history::{Note, Reason, ThreadId};

use super::blocking::scheduled_owner;
use super::script::Script;
use super::strand::{Block, Strand};
use super::token::Token;
use super::vigil::Vigil;
use super::{EXCUSED, cut, deadlock, divergence, points, serial, steering, system};
use crate::jvm::{Env, Object};
use crate::platform::OsThread;
use crate::wiretaps::SHIM;
use crate::{agent, debug, tell};

const INTERVAL: Duration = Duration::from_millis(20);

/// Patience is counted in looks and not in time: a look waits out a collection, which stops the holder too.
const LOOKS_ASLEEP: u32 = 5;
/// Long computations inside the JDK look the same as spinning there, so this is much longer.
const LOOKS_BUSY: u32 = 500;
/// A signal should not have to wait that long.
const LOOKS_BUSY_WITH_VISITOR: u32 = 50;
/// A steered run may well get stuck, and is one of many.
const LOOKS_ASTRAY: u32 = 75;
/// How often to note the run's progress, and to look for a deadlock.
const LOOKS_PER_SURVEY: u32 = 12;

/// What shows that the holder is getting somewhere.
#[derive(Clone, Copy, Default, PartialEq)]
struct Progress {
    activity: u64,
    points: u64,
}

#[derive(Default)]
struct Watch {
    progress: Progress,
    cpu_time: Duration,
    looks_without_progress: u32,
    looks_asleep: u32,
}

/// The body of the watchdog's thread.
pub fn run(env: Env) {
    let (mut watch, mut survey) = (Watch::default(), Survey::default());
    let mut vigil = Vigil::default();
    while let Some(mut token) = serial().scheduler.token_after(INTERVAL) {
        token.resume_stalled_holder(env);
        if debug::holds_the_program() || token.holder_awaits_death {
            watch = Watch::default();
            continue;
        }
        env.frame(|env| {
            wake_the_unstuck(env, &mut token);
            watch.look(env, &mut token);
            survey.look(env, &token);
            if token.stops_at_deadlock {
                vigil.look(env, &mut token);
            }
        });
    }
}

/// What a recording notes in case it is cut.
#[derive(Default)]
struct Survey {
    looks: u32,
    progress: Progress,
    has_noted_deadlock: bool,
    has_told_deadlock: bool,
}

impl Survey {
    fn look(&mut self, env: Env, token: &Token) {
        self.looks = (self.looks + 1) % LOOKS_PER_SURVEY;
        if self.looks != 0 || serial().is_replay() {
            return;
        }
        let (output, point) = (&agent().output, points(env));
        let progress = Progress { activity: token.activity, points: point };
        agent().lanes.as_ref().filter(|_| token.holder.is_none()).inspect(|lanes| lanes.flush_idle());
        if point != self.progress.points {
            output.note(&Note::Progress(point));
        }
        if std::mem::replace(&mut self.progress, progress) == progress
            || self.has_told_deadlock
            || token.stops_at_deadlock
        {
            return;
        }
        let cycle = deadlock::cycle(env, token);
        if !cycle.is_empty() && !std::mem::replace(&mut self.has_noted_deadlock, true) {
            deadlock::note(env, &cycle);
        }
        // The program may yet get past a deadlock of some threads, and its output is then to be its own.
        if !cycle.is_empty() && deadlock::is_standstill(token, false) {
            self.has_told_deadlock = true;
            tell(deadlock::describe(env, token, &cycle));
        }
    }
}

/// A suspended thread whose block has ended runs as far as its suspension, and that takes processor time.
fn wake_the_unstuck(env: Env, token: &mut Token) {
    let has_moved = |strand: &Strand| match (&strand.block, strand.os_thread) {
        (Block::Stalled { cpu_time }, Some(os_thread)) => {
            !strand.is_ready && os_thread.cpu_time() != *cpu_time
        }
        _ => false,
    };
    let unstuck: Vec<ThreadId> =
        token.strands.iter().filter(|(_, strand)| has_moved(strand)).map(|(&id, _)| id).collect();
    for id in unstuck {
        token.wake(env, id);
    }
}

/// How a holder fails to get anywhere.
#[derive(Clone, Copy, PartialEq)]
enum Stall {
    /// It sleeps, having used this much processor time.
    Asleep(Duration),
    Busy,
}

impl Watch {
    fn look(&mut self, env: Env, token: &mut Token) -> Option<()> {
        let (id, strand) = token.holder.and_then(|id| Some((id, token.strands.get(&id)?)))?;
        let os_thread = strand.os_thread?;
        let stall = self.observe(
            Progress { activity: token.activity, points: points(env) },
            os_thread,
            token.has_waiting_visitor(),
        )?;
        let (jvmti, thread) = (agent().jvmti, env.global(strand.thread()?));
        let (thread, here) = (thread.get(), token.moment(env, Reason::Stalled));
        // Such a wait is for another thread's class initialiser, and recurs in a replay.
        let is_in_jvm = stall != Stall::Busy && !jvmti.is_in_native_code(thread);

        if token.script.is_cut_here() && serial().inputs.is_used_up() && !system::is_in_logged_call(id) {
            cut::end_with_threads(env, token, is_in_jvm);
        }
        let must_yield = match &mut token.script {
            Script::Replay(follower) => follower.expects(&here),
            Script::Record(_) => !token.ready.is_empty() || token.wanted_monitors().next().is_some(),
        };
        if !must_yield
            && steering::is_steered()
            && (stall == Stall::Busy || self.looks_asleep >= LOOKS_ASTRAY)
        {
            steering::give_up(format_args!("thread {id} is stuck"));
        }
        if !must_yield && serial().is_replay() && is_in_jvm && self.looks_asleep >= LOOKS_BUSY {
            divergence::diverged(env, &format!("thread {id} to go on"), "that it is stuck");
        }
        (must_yield && jvmti.suspend(thread)).then_some(())?;

        // It may have moved on just now: into a probe, whose buffer is shared, or into the scheduler.
        let is_still = match stall {
            Stall::Asleep(cpu_time) => os_thread.cpu_time() == cpu_time,
            Stall::Busy => !jvmti.is_in_native_code(thread) || is_in_own_native_method(env, thread),
        };
        let is_safe = is_still && points(env) == here.point && !is_in_shim(env, thread);
        if is_safe {
            review_monitors(env, token, id);
        }
        if !is_safe || token.ready.is_empty() && !serial().is_replay() {
            jvmti.resume(thread);
            return None;
        }

        let (cpu_time, what) = match stall {
            Stall::Asleep(cpu_time) => (cpu_time, "blocked in native code"),
            Stall::Busy => (Duration::ZERO, "ran for long without passing a point"),
        };
        if !is_in_jvm && !system::is_in_logged_call(id) {
            agent().output.note(&Note::Inexact { point: here.point, reason: format!("thread {id} {what}") });
        }
        token.set_block(id, Block::Stalled { cpu_time });
        token.hand_over(env, Reason::Stalled);
        Some(())
    }

    fn observe(&mut self, progress: Progress, holder: OsThread, has_visitor: bool) -> Option<Stall> {
        let cpu_time = holder.cpu_time();
        if progress != self.progress {
            *self = Watch { progress, cpu_time, ..Watch::default() };
            return None;
        }
        let is_asleep = cpu_time == std::mem::replace(&mut self.cpu_time, cpu_time) && holder.is_asleep();
        // A wait for a slow disk is the agent's own, and no replay would repeat it.
        self.looks_asleep = if is_asleep && !agent().output.is_writing() { self.looks_asleep + 1 } else { 0 };
        self.looks_without_progress += 1;

        let patience = if EXCUSED.load(Ordering::Relaxed) > 0 { LOOKS_BUSY } else { LOOKS_ASLEEP };
        if self.looks_asleep >= patience {
            return Some(Stall::Asleep(cpu_time));
        }
        let patience = if has_visitor { LOOKS_BUSY_WITH_VISITOR } else { LOOKS_BUSY };
        (self.looks_without_progress >= patience).then_some(Stall::Busy)
    }
}

/// Whether the thread runs one of the program's native methods, which the agent never wraps.
fn is_in_own_native_method(env: Env, thread: Object) -> bool {
    let jvmti = agent().jvmti;
    let top = jvmti.stack(Some(thread), 1).pop().and_then(|method| jvmti.declaring_class(env, method));
    top.is_some_and(|class| jvmti.loader_of(env, class).is_some())
}

fn is_in_shim(env: Env, thread: Object) -> bool {
    const DEEPEST_PROBE: usize = 6;
    let jvmti = agent().jvmti;
    let mut classes =
        jvmti.stack(Some(thread), DEEPEST_PROBE).into_iter().filter_map(|m| jvmti.declaring_class(env, m));
    classes.any(|class| jvmti.class_name(class).as_bytes().starts_with(SHIM))
}

/// Does for the suspended holder what it would do itself as it stopped.
fn review_monitors(env: Env, token: &mut Token, holder: ThreadId) {
    let owned =
        token.wanted_monitors().filter(|&monitor| scheduled_owner(env, token, monitor) == Some(holder));
    let owned: Vec<_> = owned.map(|monitor| env.global(monitor)).collect();
    token.review_monitors(|monitor| owned.iter().any(|held| env.same(held.get(), monitor)));
}
