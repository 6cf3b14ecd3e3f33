//! The strategies of a search. In each the ready thread with the highest priority runs; they differ in when a
//! thread gets a new one.
//!
//! Strict priorities would let a thread that spins shut out the one that it waits for. So a thread that has been
//! passed over for too long gets its turn, and all priorities are drawn again.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use wiretap_explore::{Extent, Guide, Strategy};
use wiretap_history::{HandOver, Reason, ThreadId};

use super::sites::Sites;
use super::stride::Stride;
use crate::replay::hashes::mix;
use crate::replay::policy::{Cause, Choice, Policy};

/// How many steps a ready thread is passed over at least, at first, and at least, after it has happened often.
const FIRST_PATIENCE: u64 = 1000;
const LAST_PATIENCE: u64 = 50;

/// Random priorities have this bit, and those of threads that are held back lack it.
const FREE: u64 = 1 << 63;

struct Rank {
    priority: u64,
    /// The step since which the thread has been ready.
    waits_since: Option<u64>,
}

pub struct Priorities {
    strategy: Strategy,
    random: Rng,
    ranks: FxHashMap<ThreadId, Rank>,
    stride: Stride,
    sites: Sites,
    /// Turns a site into its priority.
    salt: u64,
    /// Whether the callers of an instruction are part of its site.
    tells_callers: bool,
    /// One in so many threads that come to a target is held there.
    holds_one_in: u64,
    /// The steps at which PCT lowers the holder's priority, latest first.
    changes: Vec<u64>,
    steps: u64,
    patience: u64,
    sleeps: u64,
    early_sleep: Option<u64>,
    early_sleeper: Option<ThreadId>,
}

impl Priorities {
    pub fn new(Guide { mut strategy, extent, early_sleep, .. }: Guide, seed: u64) -> Priorities {
        let mut random = Rng::with_seed(mix(seed, 0));
        let (mut changes, mut targets) = (Vec::new(), Vec::new());
        match &mut strategy {
            Strategy::Pct(count) => changes.extend((0..*count).map(|_| random.u64(..=extent.steps))),
            Strategy::Aimed(frames) => targets = std::mem::take(frames),
            _ => {}
        }
        changes.sort_unstable_by(|a, b| b.cmp(a));
        Priorities {
            strategy,
            ranks: FxHashMap::default(),
            stride: Stride::new(extent.points, &mut random),
            sites: Sites::new(targets),
            salt: random.u64(..),
            tells_callers: random.bool(),
            holds_one_in: [1, 1, 2, 8][random.usize(..4)],
            changes,
            steps: 0,
            patience: FIRST_PATIENCE.max(extent.steps.saturating_mul(2)),
            sleeps: 0,
            early_sleep,
            early_sleeper: None,
            random,
        }
    }

    fn rank(&mut self, thread: ThreadId) -> &mut Rank {
        // Under `Sites` too a thread's start is a place of its own, or no thread could overtake its like.
        let random = &mut self.random;
        self.ranks.entry(thread).or_insert_with(|| Rank { priority: random.u64(FREE..), waits_since: None })
    }

    /// The holder's new priority at this step, if it gets one.
    fn reconsider(&mut self, choice: &Choice) -> Option<u64> {
        match self.strategy {
            Strategy::Steps => Some(self.random.u64(FREE..)),
            Strategy::Pct(_) => {
                let steps = self.steps;
                self.changes.pop_if(|change| *change < steps).map(|_| self.random.u64(..FREE))
            }
            Strategy::Sites => {
                let site = self.sites.here(choice.env);
                Some(mix(self.salt, if self.tells_callers { site.context } else { site.instruction }) | FREE)
            }
            Strategy::Aimed(_) => {
                let is_held =
                    self.sites.here(choice.env).is_target && self.random.u64(..self.holds_one_in) == 0;
                Some(if is_held { self.random.u64(..FREE) } else { self.random.u64(FREE..) })
            }
            Strategy::Random(_) | Strategy::Follow(_) => None,
        }
    }

    /// The ready thread that has waited longest, if that is too long.
    fn starving(&mut self, ready: &[ThreadId]) -> Option<ThreadId> {
        let steps = self.steps;
        let waits = ready.iter().map(|&thread| (*self.rank(thread).waits_since.get_or_insert(steps), thread));
        let (_, thread) = waits.min().filter(|(since, _)| steps - since > self.patience)?;
        self.patience = (self.patience / 2).max(LAST_PATIENCE.max(2 * ready.len() as u64));
        self.salt = self.random.u64(..);
        self.ranks.values_mut().for_each(|rank| rank.priority = self.random.u64(FREE..));
        self.rank(thread).priority = u64::MAX;
        Some(thread)
    }
}

impl Policy for Priorities {
    fn choose(&mut self, choice: &Choice) -> Option<ThreadId> {
        self.steps += 1;
        self.stride.end_slice(choice.here.point);
        if choice.here.reason == Reason::Sleeping {
            if self.early_sleep == Some(self.sleeps) {
                self.early_sleeper = choice.here.thread;
            }
            self.sleeps += 1;
        }
        if let Some(starving) = self.starving(choice.ready) {
            return Some(starving);
        }
        let sleeper = self.early_sleeper.filter(|sleeper| choice.sleepers.contains(sleeper));
        let rivals = choice.ready.iter().copied().chain(sleeper);
        let holder = choice.here.thread.filter(|_| choice.cause != Cause::Blocked);

        // A thread that yields is most likely waiting for another.
        let is_random = match self.strategy {
            _ if choice.cause == Cause::Yielded && self.random.u8(..4) > 0 => true,
            Strategy::Random(one_in) if holder.is_some() && self.random.u64(..one_in.max(1)) > 0 => {
                return None;
            }
            Strategy::Random(_) => true,
            _ => false,
        };
        if is_random {
            let count = rivals.clone().count();
            return rivals.clone().nth(self.random.usize(..count.max(1)));
        }
        if let Some(holder) = holder
            && let Some(priority) = self.reconsider(choice)
        {
            self.rank(holder).priority = priority;
        }
        // The last of equals wins, so the holder does.
        rivals
            .chain(holder)
            .max_by_key(|&thread| self.rank(thread).priority)
            .filter(|&best| Some(best) != holder)
    }

    fn slice(&mut self, _: ThreadId, point: u64) -> u64 {
        self.stride.begin_slice(point, &mut self.random)
    }

    fn may_wake_early(&self) -> bool {
        self.early_sleeper.is_some()
    }

    fn note_hand_over(&mut self, entry: &HandOver) {
        self.early_sleeper.take_if(|sleeper| Some(*sleeper) == entry.next);
        entry.next.into_iter().for_each(|next| self.rank(next).waits_since = None);
        if let Some(ended) = entry.thread.filter(|_| entry.reason == Reason::Ended) {
            self.ranks.remove(&ended);
        }
    }

    fn extent(&self) -> Extent {
        Extent { points: self.stride.contested(), steps: self.steps, sleeps: self.sleeps, ..Extent::NONE }
    }
}
