//! What the scheduler knows of one thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Condvar;
use wiretap_history::ThreadId;

use crate::jvm::{Global, Object};
use crate::platform::OsThread;

/// A thread that the scheduler governs.
#[derive(Default)]
pub struct Strand {
    /// `None` until it arrives, for the finalizer thread and for the launcher's, which ends the JVM.
    pub thread: Option<Global>,
    /// `None` until it has begun to run.
    pub os_thread: Option<OsThread>,
    pub is_daemon: bool,
    pub is_virtual: bool,
    pub block: Block,
    /// When a timed block ends. That only makes it ready: it stays blocked until it is chosen, so that what
    /// other threads do to it depends on the schedule and not on the clock.
    pub deadline: Option<Instant>,
    /// How long its latest timed block was to last.
    pub timeout: Duration,
    /// In virtual time, the moment up to which it has done its work.
    pub worked_until: Option<Instant>,
    /// In virtual time, whether a build tool's test runner started it, and it runs no tests.
    pub is_runners: bool,
    pub is_ready: bool,
    /// By `Thread.suspend`.
    pub is_suspended: bool,
    /// `LockSupport`'s permit.
    pub has_permit: bool,
    /// Whether its latest wait ended by notification.
    pub was_notified: bool,
    /// Whether it passes no points for now, as while it loads a class.
    pub is_unobserved: bool,
    /// How often it has had the token.
    pub turns: u64,
    pub turn: Arc<Condvar>,
}

/// What keeps a thread from running.
#[derive(Default)]
pub enum Block {
    #[default]
    Nothing,
    /// It needs the monitor, and is ready whenever that has no owner.
    Monitor {
        monitor: Global,
        owner: Option<ThreadId>,
    },
    Wait {
        monitor: Global,
    },
    Park,
    Sleep,
    SystemCall,
    /// The watchdog found it stuck, having used this much processor time, and suspended it.
    Stalled {
        cpu_time: Duration,
    },
    /// The launcher's thread waits in the JVM for the last other thread that is not a daemon.
    Exit,
    /// The finalizer thread waits for the collector.
    Collector,
    /// No thread is visiting.
    Away,
}

impl Strand {
    pub fn thread(&self) -> Option<Object<'_>> {
        self.thread.as_ref().map(Global::get)
    }

    /// Whether it can become ready with no other scheduled thread's help.
    pub fn wakes_by_itself(&self) -> bool {
        self.deadline.is_some()
            || matches!(self.block, Block::SystemCall | Block::Collector | Block::Stalled { .. })
    }
}
