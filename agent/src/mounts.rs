//! Keeps stack walks and the mounting of virtual threads apart, where the JDK's code for that is traced.
//!
//! Before JDK 25, JVMTI reads a stack only once no virtual thread is being mounted or unmounted. A probe in that code
//! would wait for itself, or for a lock of the agent's whose holder waits for it.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use crate::jvm::NativeCall;
use crate::{Agent, agent};

/// An unmount may need a monitor that the waiting thread holds, as in `Thread.getState`.
const PATIENCE: Duration = Duration::from_millis(500);

static MOUNTS: RwLock<()> = RwLock::new(());

thread_local! {
    /// Held from the start of a mount or an unmount to its end, which are on the same carrier.
    static UNDER_WAY: RefCell<Option<RwLockReadGuard<'static, ()>>> = const { RefCell::new(None) };
    static HAS_GIVEN_UP: Cell<bool> = const { Cell::new(false) };
}

pub fn have_probes(agent: &Agent) -> bool {
    (21..25).contains(&agent.plan.release) && agent.plan.selection.traces_jdk()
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

/// Whether the current thread has no stack to show: it is in the middle of one, or has given up waiting for another's.
pub fn is_stack_hidden() -> bool {
    is_under_way() || HAS_GIVEN_UP.get()
}

fn is_under_way() -> bool {
    UNDER_WAY.try_with(|guard| guard.borrow().is_some()).unwrap_or(false)
}

/// Runs `work`, which may read the stack while it holds locks, when no other thread is in the middle of one.
pub fn between<T>(work: impl FnOnce() -> T) -> T {
    /// Waiting for another probe is no reason to give up.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    if !have_probes(agent()) || is_under_way() {
        return work();
    }
    let _turn = ONE_AT_A_TIME.lock();
    let alone = MOUNTS.try_write_for(PATIENCE);
    HAS_GIVEN_UP.set(alone.is_none());
    let result = work();
    HAS_GIVEN_UP.set(false);
    result
}
