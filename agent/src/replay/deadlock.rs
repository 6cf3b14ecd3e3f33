//! Finds and reports threads that wait for each other.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use wiretap_history::{Note, ThreadId};

use super::strand::{Block, Strand};
use super::token::Token;
use super::{cut, points};
use crate::jvm::{Env, Global, Object};
use crate::{agent, stacks};

/// The exit status of a run that has reached a deadlock.
const DEADLOCKED: i32 = 124;

/// What one thread needs from another.
pub struct Need {
    pub thread: ThreadId,
    other: ThreadId,
    what: String,
}

/// Threads of which each waits for the next with no time limit; empty if there are none.
pub fn cycle(env: Env, token: &Token) -> Vec<Need> {
    let need_of = |(&id, strand)| Some((id, env.frame(|env| need(env, token, id, strand))?));
    let mut needs: FxHashMap<ThreadId, Need> = token.strands.iter().filter_map(need_of).collect();
    while let Some(mut next) = needs.keys().min().copied() {
        let mut path = Vec::new();
        while let Some(need) = needs.remove(&next) {
            next = need.other;
            path.push(need);
        }
        if let Some(start) = path.iter().position(|need| need.thread == next) {
            return path.split_off(start);
        }
    }
    Vec::new()
}

/// Whether the holder, which has just blocked on a monitor, waits for itself through monitors alone.
pub fn holder_closes_cycle(token: &Token) -> bool {
    let owner = |id: &ThreadId| match token.strands.get(id)?.block {
        Block::Monitor { owner, .. } => owner,
        _ => None,
    };
    std::iter::successors(token.holder, owner)
        .skip(1)
        .take(token.strands.len())
        .any(|id| Some(id) == token.holder)
}

/// The thread that `thread` waits for with no time limit, if that is known.
pub fn awaited_by(env: Env, token: &Token, thread: ThreadId) -> Option<ThreadId> {
    env.frame(|env| Some(need(env, token, thread, token.strands.get(&thread)?)?.other))
}

fn need(env: Env, token: &Token, thread: ThreadId, strand: &Strand) -> Option<Need> {
    let class_of = |object| agent().jvmti.class_name(env.class_of(object)).replace('/', ".");
    let (other, what) = match &strand.block {
        _ if strand.is_ready || strand.deadline.is_some() => return None,
        Block::Monitor { monitor, owner } => {
            ((*owner)?, format!("the monitor of a {}, held by", class_of(monitor.get())))
        }
        Block::Wait { monitor } if env.is_instance(monitor.get(), agent().java().threads.class.get()) => {
            (token.find(env, monitor.get())?, "the end of".into())
        }
        Block::Park => {
            let lock = agent().java().threads.blocker(env, strand.thread()?)?;
            (token.find(env, lock_owner(env, lock)?)?, format!("a {}, held by", class_of(lock)))
        }
        _ => return None,
    };
    Some(Need { thread, other, what })
}

/// The thread that has an explicit lock, or the first of those that share it.
fn lock_owner<'e>(env: Env<'e>, lock: Object) -> Option<Object<'e>> {
    let jvmti = agent().jvmti;
    let thread_in = |owner: &str, field| {
        let mut classes =
            std::iter::successors(Some(env.class_of(lock)), |&class| jvmti.superclass_of(env, class));
        let class = classes.find(|&class| {
            jvmti.class_name(class).strip_prefix("java/util/concurrent/locks/") == Some(owner)
        })?;
        env.field::<Global>(class, field, c"Ljava/lang/Thread;")?.get(env, lock)
    };
    thread_in("AbstractOwnableSynchronizer", c"exclusiveOwnerThread")
        .or_else(|| thread_in("ReentrantReadWriteLock$Sync", c"firstReader"))
}

/// Whether no thread can ever run again. `is_holder_stuck` says so of the one that has the token.
pub fn is_standstill(token: &Token, is_holder_stuck: bool) -> bool {
    let is_stuck = |(&id, strand): (&ThreadId, &Strand)| match strand.block {
        Block::Nothing if token.holder == Some(id) => is_holder_stuck,
        Block::Stalled { .. } | Block::Collector => !strand.is_ready,
        _ => !strand.is_ready && !token.may_wake(strand),
    };
    token.strands.iter().all(is_stuck)
}

/// The threads of `cycle` with their stacks, or all threads if it is empty.
pub fn describe(env: Env, token: &Token, cycle: &[Need]) -> String {
    let thread = |id| token.strands.get(&id).and_then(Strand::thread);
    let name = |id| {
        thread(id).map_or(format!("thread {id}"), |thread| format!("{:?}", stacks::thread_name(env, thread)))
    };
    let stack = |id| thread(id).map(|thread| stacks::describe(env, Some(thread))).unwrap_or_default();
    let mut text = format!("deadlock at point {}", points(env));
    for need in cycle {
        _ = write!(
            text,
            "\n{} waits for {} {}{}",
            name(need.thread),
            need.what,
            name(need.other),
            stack(need.thread)
        );
    }
    if cycle.is_empty() {
        text += ": every thread waits, with no time limit";
        let mut waiting: Vec<ThreadId> =
            token.strands.keys().copied().filter(|&id| !stack(id).is_empty()).collect();
        waiting.sort_unstable();
        waiting.into_iter().for_each(|id| _ = write!(text, "\n{}{}", name(id), stack(id)));
    }
    text
}

/// Ends a replay if some threads wait for each other.
pub fn stop_at_cycle(env: Env, token: &Token) {
    let cycle = cycle(env, token);
    if !cycle.is_empty() {
        stop(env, token, &cycle);
    }
}

/// Ends a recording in which no thread is running. Its history is cut there, and replays to the same deadlock.
pub fn stop_recording(env: Env, token: &mut Token) -> ! {
    env.despite_exception(|| {
        let cycle = cycle(env, token);
        note(env, &cycle);
        stop(env, token, &cycle)
    })
}

pub fn note(env: Env, cycle: &[Need]) {
    let threads = cycle.iter().map(|need| need.thread).collect();
    agent().output.note(&Note::Deadlock { point: points(env), threads });
}

pub fn stop(env: Env, token: &Token, cycle: &[Need]) -> ! {
    cut::end_replay(DEADLOCKED, describe(env, token, cycle))
}
