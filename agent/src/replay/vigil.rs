//! The watchdog's search for deadlocks, in a recording that is to stop at one.
//!
//! The scheduler sees a cycle of monitors as it closes. Any other deadlock is believed only once it has lasted: the
//! JVM's own threads may yet wake a thread, and an interrupt may break a cycle of explicit locks.

use wiretap_history::ThreadId;

use super::deadlock;
use super::strand::Block;
use super::token::{Token, shorten_slice};
use crate::jvm::Env;

/// For how many of the watchdog's looks nothing must have run.
const LOOKS_AT_STANDSTILL: u32 = 2;
/// A thread that has stalled may be in native code, which often comes back.
const LOOKS_WITH_STALLED: u32 = 500;
/// A cycle among some threads must be there at two searches, this many looks apart.
const LOOKS_PER_SEARCH: u32 = 12;

#[derive(Default)]
pub struct Vigil {
    activity: u64,
    looks_at_standstill: u32,
    looks: u32,
    /// The threads of the cycle at the last search, with the turns that each had had.
    cycle: Vec<(ThreadId, u64)>,
}

impl Vigil {
    pub fn look(&mut self, env: Env, token: &mut Token) {
        if !self.sees_standstill(token) && !self.sees_cycle(env, token) {
            return;
        }
        token.is_deadlocked = true;
        match token.holder {
            None => deadlock::stop_recording(env, token),
            Some(_) => shorten_slice(env, 1),
        }
    }

    fn sees_standstill(&mut self, token: &Token) -> bool {
        let is_still = std::mem::replace(&mut self.activity, token.activity) == token.activity
            && token.holder.is_none()
            && !token.awaits_collector()
            && deadlock::is_standstill(token, false);
        self.looks_at_standstill = if is_still { self.looks_at_standstill + 1 } else { 0 };
        let has_stalled = token.strands.values().any(|strand| matches!(strand.block, Block::Stalled { .. }));
        self.looks_at_standstill >= if has_stalled { LOOKS_WITH_STALLED } else { LOOKS_AT_STANDSTILL }
    }

    fn sees_cycle(&mut self, env: Env, token: &Token) -> bool {
        self.looks += 1;
        if !self.looks.is_multiple_of(LOOKS_PER_SEARCH) {
            return false;
        }
        let cycle = deadlock::cycle(env, token);
        let cycle: Vec<_> =
            cycle.iter().map(|need| (need.thread, token.strands[&need.thread].turns)).collect();
        std::mem::replace(&mut self.cycle, cycle) == self.cycle && !self.cycle.is_empty()
    }
}
