//! What a thread is doing, as its last hand-over tells.

use serde::Serialize;
use wiretap_history::Reason;

/// A thread's state. One thread runs at a time, so the others that could are ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// It has the turn.
    Running,
    /// It waits for nothing but its turn.
    Ready,
    /// It needs a monitor that another thread has.
    Blocked,
    /// It is in `wait`, `join` or `park`, as for a `ReentrantLock`.
    Waiting,
    /// It is in `Thread.sleep`.
    Sleeping,
    /// It waits for the operating system, or in native code.
    InSystem,
}

impl State {
    /// Every state, in order of declaration.
    pub const ALL: [State; 6] =
        [State::Running, State::Ready, State::Blocked, State::Waiting, State::Sleeping, State::InSystem];

    /// The state of a thread that has handed over for `reason`, until it runs again.
    pub fn after(reason: Reason) -> State {
        match reason {
            Reason::Preempted | Reason::Yielded | Reason::Resumed => State::Ready,
            Reason::Contended => State::Blocked,
            Reason::Waiting | Reason::Parked => State::Waiting,
            Reason::Sleeping => State::Sleeping,
            Reason::InSystemCall | Reason::Stalled => State::InSystem,
            Reason::Ended | Reason::Exited => State::Running,
        }
    }

    /// The word for people.
    pub fn name(self) -> &'static str {
        match self {
            State::Running => "running",
            State::Ready => "ready",
            State::Blocked => "blocked",
            State::Waiting => "waiting",
            State::Sleeping => "sleeping",
            State::InSystem => "in a system call",
        }
    }
}
