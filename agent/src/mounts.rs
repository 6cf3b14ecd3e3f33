//! Keeps stack walks and the mounting of virtual threads apart, where the JDK's code for that is traced.
//!
//! Before JDK 25, JVMTI reads a stack only once no virtual thread is being mounted or unmounted. A probe in that code
//! would wait for itself, or for a lock of the agent's whose holder waits for it.

use std::cell::RefCell;

use parking_lot::{RwLock, RwLockReadGuard};

use crate::jvm::NativeCall;
use crate::{Agent, agent};

static MOUNTS: RwLock<()> = RwLock::new(());

thread_local! {
    /// Held from the start of a mount or an unmount to its end, which are on the same carrier.
    static UNDER_WAY: RefCell<Option<RwLockReadGuard<'static, ()>>> = const { RefCell::new(None) };
}

pub fn have_probes(agent: &Agent) -> bool {
    (21..25).contains(&agent.release) && agent.plan.selection.traces_jdk()
}

/// Wraps `VirtualThread.notifyJvmtiMount` and `notifyJvmtiUnmount`.
pub fn begins_or_ends(call: &NativeCall) -> i64 {
    if call.number(1) as u8 != 0 { begins(call) } else { ends(call) }
}

/// Wraps `notifyJvmtiEnd`, with which the last unmount begins.
pub fn begins(call: &NativeCall) -> i64 {
    UNDER_WAY.with_borrow_mut(|guard| _ = guard.get_or_insert_with(|| MOUNTS.read()));
    call.proceed()
}

/// Wraps `notifyJvmtiStart`, with which the first mount ends.
pub fn ends(call: &NativeCall) -> i64 {
    let result = call.proceed();
    UNDER_WAY.take();
    result
}

/// Whether the current thread is in the middle of one, and so has no stack to show.
pub fn is_under_way() -> bool {
    UNDER_WAY.try_with(|guard| guard.borrow().is_some()).unwrap_or(false)
}

/// Runs `work`, which may read the stack while it holds locks, when no other thread is in the middle of one.
pub fn between<T>(work: impl FnOnce() -> T) -> T {
    let _alone = (have_probes(agent()) && !is_under_way()).then(|| MOUNTS.write());
    work()
}
