//! How a recording chooses its schedule.
//!
//! Slices are random. They start a few points long, so that short programs and newly started threads are
//! interleaved finely, and grow until hand-overs cost nothing.

use fastrand::Rng;
use wiretap_history::ThreadId;

const SHORTEST_BOUND: u64 = 16;
const LONGEST_BOUND: u64 = 1 << 20;

/// Slices shrink again after a fork only while hand-overs number less than this allowance and rate.
const FREE_SWITCHES: u64 = 4096;
const POINTS_PER_SWITCH: u64 = 100_000;

/// How many points a fork or a wake-up is worth as a chance to switch.
const POINTS_PER_SIGNAL: u64 = 64;

pub struct Policy {
    random: Rng,
    /// Slices are at most this many points.
    bound: u64,
    switches: u64,
}

impl Policy {
    pub fn new(seed: u64) -> Policy {
        Policy { random: Rng::with_seed(seed), bound: SHORTEST_BOUND, switches: 0 }
    }

    pub fn slice(&mut self) -> u64 {
        self.random.u64(1..=self.bound)
    }

    pub fn brief_slice(&mut self) -> u64 {
        self.random.u64(1..=SHORTEST_BOUND)
    }

    pub fn pick(&mut self, ready: &[ThreadId]) -> Option<ThreadId> {
        self.random.choice(ready).copied()
    }

    /// Whether a thread that has just started or woken another should give way.
    pub fn yields_after_signal(&mut self) -> bool {
        self.random.u64(..self.bound) < POINTS_PER_SIGNAL && self.random.bool()
    }

    pub fn note_switch(&mut self) {
        self.switches += 1;
        self.bound = (self.bound + self.bound / 16).min(LONGEST_BOUND);
    }

    pub fn note_fork(&mut self, points: u64) {
        if self.switches < FREE_SWITCHES + points / POINTS_PER_SWITCH {
            self.bound = SHORTEST_BOUND;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_keeps_forking_still_gets_long_slices() {
        let (mut policy, mut points) = (Policy::new(1), 0);
        while points < 1_000_000_000 {
            points += policy.slice();
            policy.note_switch();
            if policy.switches % 50 == 0 {
                policy.note_fork(points);
            }
        }
        assert!(policy.switches < 2 * (FREE_SWITCHES + points / POINTS_PER_SWITCH), "{}", policy.switches);
    }
}
