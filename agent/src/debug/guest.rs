//! The JDWP agent as a guest on the program's threads, where its callbacks run and evaluate expressions.
//!
//! A guest takes no lock of the scheduler's, since the debugger may have suspended a thread that holds one.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::jvm::Env;
use crate::{agent, replay};

/// A number of threads that the debugger holds.
pub struct Held(AtomicUsize);

pub static SUSPENDED: Held = Held(AtomicUsize::new(0));
static BORROWED: Held = Held(AtomicUsize::new(0));

thread_local! {
    static IS_GUEST: Cell<bool> = const { Cell::new(false) };
}

impl Held {
    pub fn add(&self, count: usize) {
        self.0.fetch_add(count, Ordering::SeqCst);
    }

    /// Stops at 0: virtual threads are suspended all at once, uncounted, and may be resumed one by one.
    pub fn remove(&self, count: usize) {
        _ = self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |held| Some(held.saturating_sub(count)));
    }

    fn any(&self) -> bool {
        self.0.load(Ordering::SeqCst) > 0
    }
}

/// Whether a debugger keeps the program from running, so that the watchdog must wait.
pub fn holds_the_program() -> bool {
    BORROWED.any() || SUSPENDED.any()
}

/// Whether the current thread is doing the debugger's work.
pub fn is_guest() -> bool {
    IS_GUEST.get()
}

/// Runs `work` for the debugger: it passes no points, emits no events, and takes no input from the log.
pub fn as_guest(env: Env, work: impl FnOnce()) {
    let (agent, was_guest) = (agent(), IS_GUEST.replace(true));
    BORROWED.add(1);
    // Only the holder changes who holds the token, while the watchdog waits.
    let own_turn = agent.java.get().and_then(|java| {
        env.despite_exception(|| {
            let (holder, me) = (java.shim.holder.get(env)?, agent.jvmti.current_thread(env)?);
            env.same(holder, me).then(|| java.shim.holder.set(env, None))?;
            Some(me)
        })
    });
    replay::unobserved(work);
    if own_turn.is_some() {
        env.despite_exception(|| agent.java().shim.holder.set(env, own_turn));
    }
    BORROWED.remove(1);
    IS_GUEST.set(was_guest);
}
