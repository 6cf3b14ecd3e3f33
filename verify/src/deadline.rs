//! The time limit, which the first of two searches to finish also uses to stop the other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

#[derive(Clone)]
pub struct Deadline {
    end: Instant,
    is_cancelled: Arc<AtomicBool>,
}

impl Deadline {
    /// How long a wait may go without a look at the deadline.
    pub const POLL: Duration = Duration::from_millis(5);
    const FOREVER: Duration = Duration::from_secs(1 << 30);

    pub fn after(limit: Duration) -> Self {
        Self { end: Instant::now() + limit.min(Self::FOREVER), is_cancelled: Arc::default() }
    }

    /// This deadline, or `limit` from now if that is sooner.
    pub fn at_most(&self, limit: Duration) -> Self {
        Self { end: self.end.min(Self::after(limit).end), is_cancelled: self.is_cancelled.clone() }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn has_passed(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed) || Instant::now() >= self.end
    }
}
