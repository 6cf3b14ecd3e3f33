//! Makes a predicted race or deadlock happen, in a replay that records a new history.
//!
//! The recorded schedule is followed, but for the turns of threads that are held or have reached their limits.
//! Each thread is served its own recorded inputs, so the run has no more effect than any replay.

mod helm;
mod inputs;
mod numbers;

use std::fmt::Display;
use std::sync::OnceLock;

use anyhow::Result;
use parking_lot::{Mutex, MutexGuard};
use wiretap_history::steering::Course;
use wiretap_history::{History, ThreadId};

pub use self::helm::Helm;
pub use self::inputs::Queues;
pub use self::numbers::Numbering;
use crate::{FAILED, stop};

static HELM: OnceLock<Mutex<Helm>> = OnceLock::new();

pub fn start(course: Course, history: &History) -> Result<()> {
    let helm = Helm::new(course, history)?;
    HELM.get_or_init(|| Mutex::new(helm));
    Ok(())
}

/// `None` unless this run is steered.
pub fn helm() -> Option<MutexGuard<'static, Helm>> {
    HELM.get().map(Mutex::lock)
}

pub fn is_steered() -> bool {
    HELM.get().is_some()
}

/// The thread has come to its trap.
pub fn hold(thread: ThreadId) {
    if let Some(mut helm) = helm() {
        helm.hold(thread);
    }
}

pub fn give_up(reason: impl Display) -> ! {
    stop(FAILED, format!("the steered run went astray: {reason}"))
}
