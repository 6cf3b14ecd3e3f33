//! How a recording chooses its schedule.

use fastrand::Rng;
use wiretap_explore::Survey;
use wiretap_history::{HandOver, Reason, ThreadId};

use crate::jvm::Env;

/// Decides who runs, and for how long. It is called under the token's lock, so it must run no Java code.
pub trait Policy: Send {
    /// The next thread, of those offered. `None` lets a holder that has not blocked go on.
    ///
    /// The answer is dropped if the holder is in a class initialiser, so `note_hand_over` tells what came of it.
    fn choose(&mut self, choice: &Choice) -> Option<ThreadId>;

    /// How many points after `point` the holder's slice ends: at least 1. This is asked when it gets or keeps the
    /// token and has a rival, and when another thread becomes ready.
    fn slice(&mut self, holder: ThreadId, point: u64) -> u64;

    /// How soon to look again at a holder that keeps a monitor from others, if sooner than after a slice.
    fn brief_slice(&mut self) -> Option<u64> {
        None
    }

    /// Whether `Choice::sleepers` is of interest.
    fn may_wake_early(&self) -> bool {
        false
    }

    /// Whether it has slices and is asked to choose even while the holder's rivals are all blocked.
    fn is_watchful(&self) -> bool {
        false
    }

    fn note_hand_over(&mut self, _entry: &HandOver) {}

    /// A slice has ended, and the holder goes on.
    fn note_renewal(&mut self) {}

    fn note_fork(&mut self, _point: u64) {}

    /// What the run has shown of the program, if finding that out was its purpose.
    fn survey(&self) -> Option<Survey> {
        None
    }
}

/// A moment at which another thread can run.
pub struct Choice<'c> {
    /// The holder's, unless that has stalled or there is none.
    pub env: Env<'c>,
    /// The hand-over that a switch would be, with no successor yet.
    pub here: HandOver,
    pub cause: Cause,
    /// The threads that can run, without the holder.
    pub ready: &'c [ThreadId],
    /// In virtual time, the threads whose sleep ends at once if they are chosen.
    pub sleepers: &'c [ThreadId],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The holder is at a point.
    SliceEnded,
    /// It has started, unparked or interrupted another thread.
    Signalled,
    /// It has called `Thread.yield`.
    Yielded,
    /// It cannot go on, or there is no holder.
    Blocked,
}

const SHORTEST_BOUND: u64 = 16;
const LONGEST_BOUND: u64 = 1 << 20;

/// Slices shrink again after a fork only while hand-overs number less than this allowance and rate.
const FREE_SWITCHES: u64 = 4096;
const POINTS_PER_SWITCH: u64 = 100_000;

/// How many points a fork or a wake-up is worth as a chance to switch.
const POINTS_PER_SIGNAL: u64 = 64;
/// The same for a yield. If each gave a busy rival a whole slice, a thread that yields often would starve.
const POINTS_PER_YIELD: u64 = 4096;

/// The policy of a plain recording.
///
/// Slices are random. They start a few points long, so that short programs and newly started threads are
/// interleaved finely, and grow until hand-overs cost nothing.
pub struct GrowingSlices {
    random: Rng,
    /// Slices are at most this many points.
    bound: u64,
    switches: u64,
}

impl GrowingSlices {
    pub fn new(seed: u64) -> GrowingSlices {
        GrowingSlices { random: Rng::with_seed(seed), bound: SHORTEST_BOUND, switches: 0 }
    }

    fn grow(&mut self) {
        self.switches += 1;
        self.bound = (self.bound + self.bound / 16).min(LONGEST_BOUND);
    }
}

impl Policy for GrowingSlices {
    fn choose(&mut self, choice: &Choice) -> Option<ThreadId> {
        let gives_way = match choice.cause {
            Cause::Signalled => self.random.u64(..self.bound) < POINTS_PER_SIGNAL && self.random.bool(),
            Cause::Yielded => self.random.u64(..self.bound) < POINTS_PER_YIELD,
            Cause::SliceEnded | Cause::Blocked => true,
        };
        gives_way.then(|| self.random.choice(choice.ready).copied())?
    }

    fn slice(&mut self, _: ThreadId, _: u64) -> u64 {
        self.random.u64(1..=self.bound)
    }

    fn brief_slice(&mut self) -> Option<u64> {
        Some(self.random.u64(1..=SHORTEST_BOUND))
    }

    fn note_hand_over(&mut self, entry: &HandOver) {
        if matches!(entry.reason, Reason::Preempted | Reason::Yielded) {
            self.grow();
        }
    }

    /// Slices grow when the only rival sleeps, too.
    fn note_renewal(&mut self) {
        self.grow();
    }

    fn note_fork(&mut self, point: u64) {
        if self.switches < FREE_SWITCHES + point / POINTS_PER_SWITCH {
            self.bound = SHORTEST_BOUND;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_keeps_forking_still_gets_long_slices() {
        let (mut policy, mut points) = (GrowingSlices::new(1), 0);
        while points < 1_000_000_000 {
            points += policy.slice(0, points);
            policy.note_renewal();
            if policy.switches % 50 == 0 {
                policy.note_fork(points);
            }
        }
        assert!(policy.switches < 2 * (FREE_SWITCHES + points / POINTS_PER_SWITCH), "{}", policy.switches);
    }
}
