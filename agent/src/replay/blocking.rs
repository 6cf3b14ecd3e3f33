//! The JVM's ways of blocking and waking, done by the scheduler instead.
//!
//! Whenever a call must throw, the JDK's own implementation gets to do it, so the exception is the same.

use std::time::Duration;

use wiretap_history::steering::Place;
use wiretap_history::{Kind, Reason, ThreadId};

use super::strand::Block;
use super::token::Token;
use super::turn::Turn;
use super::{SCHEDULED, serial, traps};
use crate::jvm::{Env, NativeCall, Object};
use crate::threads::Status;
use crate::{agent, debug};

/// How often to look at a thread whose end the scheduler will not hear of.
const JOIN_POLL: Duration = Duration::from_millis(1);

fn is_interrupted(env: Env, turn: &mut Turn) -> bool {
    turn.token
        .strand(turn.me)
        .thread()
        .is_some_and(|thread| agent().java().threads.is_interrupted(env, thread))
}

/// Blocks, showing `status` to `Thread.getState` meanwhile.
fn block_as(
    env: Env,
    turn: &mut Turn,
    status: Status,
    block: Block,
    reason: Reason,
    timeout: Option<Duration>,
) {
    let show = |turn: &mut Turn, status| {
        turn.token
            .strand(turn.me)
            .thread()
            .inspect(|&thread| agent().java().threads.set_status(env, thread, status));
    };
    show(turn, status);
    turn.block(block, reason, timeout);
    show(turn, Status::Runnable);
}

/// `Wiretap.sliceEnded`.
pub fn slice_ended(call: &NativeCall) -> i64 {
    debug::slice_ended(call.env);
    if let Some(mut turn) = serial().scheduler.turn(call.env) {
        turn.preempt();
    }
    0
}

/// Runs before a thread blocks on a monitor, in the JDK's code too. It returns once the monitor is free.
pub fn monitor_contended(env: Env, monitor: Object) {
    let scheduler = &serial().scheduler;
    // An owner that is not scheduled lets go by itself, and might not have been there in another run.
    let Some(owner) = scheduler.turn(env).and_then(|turn| scheduled_owner(env, &turn.token, monitor)) else {
        return;
    };
    agent().java().shim.emit_for_monitor(env, Kind::Contend, monitor);
    traps::visit(env, &Place::Contention, monitor);
    if let Some(mut turn) = scheduler.step(env) {
        turn.block(
            Block::Monitor { monitor: env.global(monitor), owner: Some(owner) },
            Reason::Contended,
            None,
        );
    }
}

pub fn scheduled_owner(env: Env, token: &Token, monitor: Object) -> Option<ThreadId> {
    let jvmti = agent().jvmti;
    let holds = |thread| {
        env.frame(|env| jvmti.monitors_held_by(env, thread).iter().any(|&held| env.same(held, monitor)))
    };
    env.frame(|env| match jvmti.monitor_owner(env, monitor) {
        Some(owner) => token.find(env, owner),
        // JVMTI does not name a virtual owner.
        None => token
            .strands
            .iter()
            .find(|(_, s)| s.is_virtual && s.thread().is_some_and(holds))
            .map(|(&id, _)| id),
    })
}

/// Wraps `Object.wait`, for its events too.
pub fn wait(call: &NativeCall) -> i64 {
    let (env, agent, monitor) = (call.env, agent(), call.receiver());
    let Some(java) =
        agent.java.get().filter(|_| call.number(1) >= 0 && agent.hotspot().holds_lock(env, monitor))
    else {
        return call.proceed();
    };
    java.shim.emit_for_monitor(env, Kind::Wait, monitor);
    traps::visit(env, &Place::Wait, monitor);
    let may_unmount = agent.plan.release >= 24
        && agent.serial.is_none()
        && agent.jvmti.current_thread(env).is_some_and(|thread| java.threads.is_virtual(env, thread));
    if may_unmount {
        // The JVM then returns at once, and later resumes the thread without this frame.
        java.shim.emit_for_monitor(env, Kind::Wake, monitor);
        return call.proceed();
    }
    if agent.serial.is_none() || !wait_in_turn(env, monitor, call.number(1) as u64) {
        call.proceed();
    }
    env.despite_exception(|| java.shim.emit_for_monitor(env, Kind::Wake, monitor));
    0
}

/// Says whether the wait is done. If not, the JDK's must run: to wait unscheduled, or to throw for an interrupt.
fn wait_in_turn(env: Env, monitor: Object, millis: u64) -> bool {
    let (agent, threads) = (agent(), &agent().java().threads);
    let Some(mut turn) = serial().scheduler.step(env) else { return false };
    if is_interrupted(env, &mut turn) {
        return false;
    }
    let mut timeout = (millis > 0).then(|| Duration::from_millis(millis));
    if env.is_instance(monitor, threads.class.get())
        && turn.token.find(env, monitor).is_none()
        && threads.is_alive(env, monitor)
    {
        timeout = Some(JOIN_POLL);
    }

    let mut levels = 0;
    while agent.hotspot().holds_lock(env, monitor) && !env.is_throwing() {
        env.exit_monitor(monitor);
        levels += 1;
    }
    turn.token.strand(turn.me).was_notified = false;
    let status = if millis > 0 { Status::WaitingTimed } else { Status::Waiting };
    block_as(env, &mut turn, status, Block::Wait { monitor: env.global(monitor) }, Reason::Waiting, timeout);
    let is_done = turn.token.strand(turn.me).was_notified || !is_interrupted(env, &mut turn);
    drop(turn);
    (0..levels).for_each(|_| env.enter_monitor(monitor));
    is_done
}

/// Wraps `Object.notify`, for its event too.
pub fn notify(call: &NativeCall) -> i64 {
    notify_as(call, Kind::Notify)
}

/// Wraps `Object.notifyAll`, for its event too.
pub fn notify_all(call: &NativeCall) -> i64 {
    notify_as(call, Kind::NotifyAll)
}

fn notify_as(call: &NativeCall, kind: Kind) -> i64 {
    let (env, agent, monitor) = (call.env, agent(), call.receiver());
    call.proceed();
    if let Some(java) = agent.java.get().filter(|_| !env.is_throwing()) {
        java.shim.emit_for_monitor(env, kind, monitor);
        if let Some(mut token) = agent.serial.as_ref().and_then(|serial| serial.scheduler.token()) {
            token.notify(env, monitor, kind == Kind::NotifyAll, SCHEDULED.get());
        }
    }
    0
}

/// Wraps `Thread.sleep`.
pub fn sleep(call: &NativeCall) -> i64 {
    let (env, time) = (call.env, call.number(1));
    let Some(mut turn) = (time >= 0).then(|| serial().scheduler.step(env)).flatten() else {
        return call.proceed();
    };
    if !is_interrupted(env, &mut turn) {
        let time = if agent().plan.release >= 21 {
            Duration::from_nanos(time as u64)
        } else {
            Duration::from_millis(time as u64)
        };
        block_as(env, &mut turn, Status::Sleeping, Block::Sleep, Reason::Sleeping, Some(time));
    }
    let must_throw = is_interrupted(env, &mut turn);
    drop(turn);
    if must_throw { call.proceed() } else { 0 }
}

/// Wraps `Thread.yield`.
pub fn yield_now(call: &NativeCall) -> i64 {
    match serial().scheduler.step(call.env) {
        Some(mut turn) => turn.yield_now(),
        None => _ = call.proceed(),
    }
    0
}

/// Wraps `Unsafe.park`.
pub fn park(call: &NativeCall) -> i64 {
    let (env, is_absolute, time) = (call.env, call.number(1) != 0, call.number(2));
    let Some(mut turn) = serial().scheduler.step(env) else { return call.proceed() };
    if std::mem::take(&mut turn.token.strand(turn.me).has_permit)
        || is_interrupted(env, &mut turn)
        || time < 0
    {
        return 0;
    }
    let (status, timeout) = match (is_absolute, time as u64) {
        (false, 0) => (Status::Parked, None),
        (false, nanos) => (Status::ParkedTimed, Some(Duration::from_nanos(nanos))),
        (true, millis) => {
            (Status::ParkedTimed, Some(Duration::from_millis(millis).saturating_sub(turn.token.date())))
        }
    };
    block_as(env, &mut turn, status, Block::Park, Reason::Parked, timeout);
    turn.token.strand(turn.me).has_permit = false;
    0
}

/// Wraps `Unsafe.unpark`.
pub fn unpark(call: &NativeCall) -> i64 {
    call.proceed();
    call.object(1).map_or(0, |thread| signal(call.env, thread, |block| matches!(block, Block::Park)))
}

/// Wraps `Thread.interrupt0`, which unparks too, and `Thread.stop0`.
pub fn interrupt(call: &NativeCall) -> i64 {
    call.proceed();
    let ends = |block: &Block| matches!(block, Block::Park | Block::Sleep | Block::Wait { .. });
    call.env.despite_exception(|| signal(call.env, call.receiver(), ends))
}

/// Wraps `Thread.suspend0`. The JVM's own would stop the thread inside the scheduler.
pub fn suspend(call: &NativeCall) -> i64 {
    set_suspended(call, true)
}

/// Wraps `Thread.resume0`.
pub fn resume(call: &NativeCall) -> i64 {
    set_suspended(call, false)
}

fn set_suspended(call: &NativeCall, is_suspended: bool) -> i64 {
    let (env, scheduler) = (call.env, &serial().scheduler);
    let found = scheduler.token().and_then(|token| Some((token.find(env, call.receiver())?, token)));
    let Some((id, mut token)) = found else { return call.proceed() };
    token.set_suspended(env, id, is_suspended);
    drop(token);
    if let Some(mut turn) = scheduler.step(env).filter(|turn| is_suspended && turn.me == id) {
        turn.block(Block::Nothing, Reason::Yielded, None);
    }
    0
}

/// Gives a thread the permit, and wakes it if `ends` its block.
fn signal(env: Env, thread: Object, ends: impl FnOnce(&Block) -> bool) -> i64 {
    let scheduler = &serial().scheduler;
    let Some((id, mut token)) = scheduler.token().and_then(|token| Some((token.find(env, thread)?, token)))
    else {
        return 0;
    };
    token.strand(id).has_permit = true;
    if ends(&token.strand(id).block) {
        if matches!(token.set_block(id, Block::Nothing), Block::Sleep) {
            token.note_outlasted(id);
        }
        token.wake(env, id);
    }
    drop(token);
    if let Some(mut turn) = scheduler.step(env) {
        turn.after_signal();
    }
    0
}
