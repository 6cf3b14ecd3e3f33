//! Keeps the program going when the holder blocks where the scheduler cannot see it.
//!
//! That happens while it waits for another thread's class initialiser, and in native code that is not wrapped.
//! The watchdog suspends such a thread before it takes its token, so that threads still run one at a time.

use std::sync::atomic::Ordering;
use std::time::Duration;

use wiretap_history::{Note, Reason, ThreadId};

use super::blocking::scheduled_owner;
use super::script::Script;
use super::strand::Block;
use super::token::Token;
use super::{EXCUSED, divergence, points, serial};
use crate::agent;
use crate::jvm::{Argument, Env, Object};

const INTERVAL: Duration = Duration::from_millis(20);

/// Patience is counted in looks and not in time: a look waits out a collection, which stops the holder too.
const LOOKS_ASLEEP: u32 = 5;
/// Long computations inside the JDK look the same as spinning there, so this is much longer.
const LOOKS_BUSY: u32 = 500;

pub fn start(env: Env) -> Option<()> {
    let (agent, threads) = (agent(), &agent().java().threads);
    let (group, name) = (agent.jvmti.system_thread_group(env)?, env.new_string(c"Wiretap watchdog")?);
    let arguments = [group, name].map(|object| Argument::Object(Some(object)));
    let thread =
        env.new_object(threads.class.get(), c"(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", arguments)?;
    give_back_id(env, thread)?;
    agent.jvmti.run_agent_thread(thread, watch).then_some(())
}

/// Leaves the program's threads the ids that they have without the agent.
fn give_back_id(env: Env, thread: Object) -> Option<()> {
    let (agent, threads) = (agent(), &agent().java().threads);
    if agent.release >= 19 {
        let address =
            env.static_method(threads.class.get(), c"getNextThreadIdOffset", c"()J")?.call_long(env, [])?;
        agent.hotspot().change_thread_id_counter(address, |next| next - 1);
    } else {
        let latest = env.static_field::<i64>(threads.class.get(), c"threadSeqNumber", c"J")?;
        latest.set(env, latest.get(env) - 1);
    }
    threads.set_id(env, thread, i64::MAX);
    Some(())
}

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

fn watch(env: Env) {
    let mut watch = Watch::default();
    while let Some(mut token) = serial().scheduler.token_after(INTERVAL) {
        env.frame(|env| {
            wake_the_unstuck(env, &mut token);
            watch.look(env, &mut token);
        });
    }
}

/// A suspended thread whose block has ended runs as far as its suspension, and that takes processor time.
fn wake_the_unstuck(env: Env, token: &mut Token) {
    let has_moved = |strand: &super::strand::Strand| match (&strand.block, strand.os_thread) {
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

impl Watch {
    fn look(&mut self, env: Env, token: &mut Token) {
        let Some((id, os_thread)) =
            token.holder.and_then(|id| Some((id, token.strands.get(&id)?.os_thread?)))
        else {
            return;
        };
        let (progress, cpu_time) =
            (Progress { activity: token.activity, points: points(env) }, os_thread.cpu_time());
        if progress != self.progress || EXCUSED.load(Ordering::Relaxed) > 0 {
            *self = Watch { progress, cpu_time, ..Watch::default() };
            return;
        }
        self.looks_without_progress += 1;
        let is_asleep = cpu_time == std::mem::replace(&mut self.cpu_time, cpu_time) && os_thread.is_asleep();
        self.looks_asleep = if is_asleep { self.looks_asleep + 1 } else { 0 };
        let is_stuck = self.looks_asleep >= LOOKS_ASLEEP;
        if !is_stuck && self.looks_without_progress < LOOKS_BUSY {
            return;
        }

        let Some(thread) = token.strand(id).thread().map(|thread| env.global(thread)) else { return };
        let (jvmti, thread) = (agent().jvmti, thread.get());
        let is_in_jvm = is_stuck && !jvmti.is_in_native_code(thread);
        let here = token.moment(env, Reason::Stalled);
        let stalls = match &mut token.script {
            Script::Replay(follower) => follower.expects(&here),
            Script::Record(_) => !token.ready.is_empty() || token.wanted_monitors().next().is_some(),
        };
        if !stalls && serial().is_replay() && is_in_jvm && self.looks_asleep >= LOOKS_BUSY {
            divergence::diverged(env, &format!("thread {id} to go on"), "that it is stuck");
        }
        if !stalls || !jvmti.suspend(thread) {
            return;
        }
        // Inside a probe, it may have left the shared buffer half written.
        let is_probing = || {
            jvmti.stack(Some(thread), 4).into_iter().any(|method| {
                jvmti
                    .declaring_class(env, method)
                    .is_some_and(|class| jvmti.class_name(class).starts_with("java/lang/Wiretap"))
            })
        };
        if points(env) != progress.points || is_probing() {
            return jvmti.resume(thread);
        }

        let owned: Vec<_> = token
            .wanted_monitors()
            .filter(|&monitor| scheduled_owner(env, token, monitor) == Some(id))
            .map(|m| env.global(m))
            .collect();
        token.review_monitors(|monitor| owned.iter().any(|held| env.same(held.get(), monitor)));
        if token.ready.is_empty() && !serial().is_replay() {
            return jvmti.resume(thread);
        }
        if !is_in_jvm {
            let what = if is_stuck {
                "blocked in native code that Wiretap does not know"
            } else {
                "ran for long without passing a point"
            };
            agent()
                .output
                .note(&Note::Inexact { point: progress.points, reason: format!("thread {id} {what}") });
        }
        token.set_block(id, Block::Stalled { cpu_time: if is_stuck { cpu_time } else { Duration::ZERO } });
        token.hand_over(env, Reason::Stalled);
    }
}
