//! What `ThreadMXBean` says of threads. The JVM sees the scheduler's waits as native code, so that is put right.

use std::ffi::CStr;

use super::strand::Block;
use super::{serial, snapshots};
use crate::agent;
use crate::jvm::{Argument, Env, Global, NativeCall, Object};
use crate::threads::{self, Status};

/// Wraps `ThreadImpl.dumpThreads0`.
pub fn dumped(call: &NativeCall) -> i64 {
    let env = call.env;
    let is_visible = |env: Env, info: Object| !id_in(env, info).is_some_and(threads::is_hidden);
    let infos = call.proceed_to_object().map(|infos| filtered(env, infos, is_visible).unwrap_or(infos));
    infos.inspect(|&infos| correct_all(env, infos));
    call.returning(snapshots::serve(call, infos))
}

/// Wraps `ThreadImpl.getThreadInfo1`, which fills an array.
pub fn asked(call: &NativeCall) -> i64 {
    let env = call.env;
    call.proceed();
    let Some(infos) = call.object(3).filter(|_| !env.is_throwing()) else { return 0 };
    correct_all(env, infos);
    if let Some(served) = snapshots::serve(call, Some(infos)) {
        for index in 0..env.array_length(infos) {
            env.frame(|env| env.set_element(infos, index, env.element(served, index)));
        }
    }
    0
}

fn id_in(env: Env, info: Object) -> Option<i64> {
    Some(env.field::<i64>(env.class_of(info), c"threadId", c"J")?.get(env, info))
}

/// A copy of an array of objects, with the nulls and the elements that pass. `None` if all do.
fn filtered<'e>(env: Env<'e>, array: Object, passes: impl Fn(Env, Object) -> bool) -> Option<Object<'e>> {
    let stays = |&index: &usize| env.frame(|env| env.element(array, index).is_none_or(|it| passes(env, it)));
    let (kept, dropped): (Vec<_>, Vec<_>) = (0..env.array_length(array)).partition(stays);
    let copy = env.new_array(env.class_of(env.element(array, *dropped.first()?)?), kept.len())?;
    for (to, from) in kept.into_iter().enumerate() {
        env.frame(|env| env.set_element(copy, to, env.element(array, from)));
    }
    Some(copy)
}

fn correct_all(env: Env, infos: Object) {
    for index in 0..env.array_length(infos) {
        env.frame(|env| correct(env, env.element(infos, index)?));
    }
}

/// A thread in `Object.wait`, which may have been notified.
struct Waiter {
    monitor: Global,
    state: &'static str,
    /// The id and name of the thread that has the monitor.
    owner: Option<(i64, String)>,
}

fn correct(env: Env, info: Object) -> Option<()> {
    env.reserve_references(32);
    let (jvmti, threads, class) = (agent().jvmti, &agent().java().threads, env.class_of(info));
    let token = serial().scheduler.token()?;
    let strand = token.strands.get(token.by_java_id.get(&id_in(env, info)?)?)?;
    if matches!(strand.block, Block::SystemCall | Block::Stalled { .. }) {
        return None;
    }
    env.field::<u8>(class, c"inNative", c"Z")?.set(env, info, 0);
    let (monitor, state, owner) = match &strand.block {
        _ if jvmti.object_field(env, info, "lock").is_some() => return None,
        Block::Monitor { monitor, owner } => (monitor, "BLOCKED", *owner),
        Block::Wait { monitor } if threads.has_status(env, strand.thread()?, Status::WaitingTimed) => {
            (monitor, "TIMED_WAITING", None)
        }
        Block::Wait { monitor } => (monitor, "WAITING", None),
        _ => return None,
    };
    let owner = owner.and_then(|owner| token.strands.get(&owner)?.thread());
    let owner = owner.map(|owner| (threads.id(env, owner), threads.name(env, owner)));
    let waiter = Waiter { monitor: env.global(monitor.get()), state, owner };
    drop(token);
    waiter.show(env, info)
}

impl Waiter {
    fn show(self, env: Env, info: Object) -> Option<()> {
        const STRING: &CStr = c"Ljava/lang/String;";
        let (jvmti, class) = (agent().jvmti, env.class_of(info));
        let set = |name, descriptor, value| {
            env.field::<Global>(class, name, descriptor).map(|field| field.set(env, info, Some(value)))
        };
        let state = snapshots::constant(env, "java/lang/Thread$State", self.state)?;
        set(c"threadState", c"Ljava/lang/Thread$State;", state)?;

        let (locks, monitor) = (env.find_class(c"java/lang/management/LockInfo")?, self.monitor.get());
        let lock = env.new_object(locks, c"(Ljava/lang/Object;)V", [Argument::Object(Some(monitor))])?;
        let name_of = |env: Env, lock: Object| {
            let hash = jvmti.int_field(env, lock, "identityHashCode")?;
            Some(format!("{}@{hash:x}", jvmti.string_field(env, lock, "className")?))
        };
        let name = name_of(env, lock)?;
        set(c"lock", c"Ljava/lang/management/LockInfo;", lock)?;
        set(c"lockName", STRING, env.new_text(&name)?)?;
        if let Some((id, name)) = self.owner {
            env.field::<i64>(class, c"lockOwnerId", c"J")?.set(env, info, id);
            set(c"lockOwnerName", STRING, env.new_text(&name)?)?;
        }

        let monitors =
            env.field::<Global>(class, c"lockedMonitors", c"[Ljava/lang/management/MonitorInfo;")?;
        let held = monitors.get(env, info)?;
        let others = filtered(env, held, |env, held| name_of(env, held).as_ref() != Some(&name))?;
        monitors.set(env, info, Some(others));
        Some(())
    }
}
