//! The strategies of a search. In each the ready thread with the highest priority runs; they differ in when a
//! thread gets a new one.
//!
//! Strict priorities would let a thread that spins shut out the one that it waits for. So a thread that has been
//! passed over for too long gets its turn, and all priorities are drawn again.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use wiretap_explore::{Extent, Guide, Strategy, Survey};
use wiretap_history::{HandOver, Reason, ThreadId};

use super::sites::Sites;
use super::stops::Stops;
use super::stride::Stride;
use crate::replay::hashes::mix;
use crate::replay::policy::{Cause, Choice, Policy};

/// For how many steps a ready thread may be passed over: at least this many at first, and then ever fewer.
const FIRST_PATIENCE: u64 = 1000;
const LAST_PATIENCE: u64 = 50;

const SURVEY_SWITCHES_ONE_IN: u64 = 4;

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
    /// The thread that is to go first, until it has been started.
    favourite: Option<ThreadId>,
    stride: Stride,
    sites: Sites,
    stops: Stops,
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
        let (mut stride, mut favourite) = (Stride::new(extent.points, &mut random), None);
        if let Strategy::Sweep { stop, favours, .. } = strategy {
            stride = Stride::around(stop.moment);
            favourite = favours.then_some(stop.thread);
        }
        Priorities {
            strategy,
            ranks: FxHashMap::default(),
            favourite,
            stride,
            stops: Stops::default(),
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
        let random = &mut self.random;
        self.ranks.entry(thread).or_insert_with(|| Rank { priority: random.u64(FREE..), waits_since: None })
    }

    /// The holder's new priority at this step, if it gets one.
    fn reconsider(&mut self, choice: &Choice, holder: ThreadId) -> Option<u64> {
        match self.strategy {
            Strategy::Survey => {
                self.stops.visit(&self.sites.here(choice.env), holder, self.stride.contested());
                None
            }
            Strategy::Sweep { stop, mingles, .. } => {
                let site = self.sites.here(choice.env);
                // The last to come goes on first, so that it overtakes those that are held.
                let is_held = site.context == stop.site && self.stops.visit(&site, holder, 0) == stop.visit;
                is_held.then_some(self.steps).or_else(|| mingles.then(|| self.random.u64(FREE..)))
            }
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
        self.stride.end_slice(choice.here.point);
        if choice.here.reason == Reason::Sleeping {
            if self.early_sleep == Some(self.sleeps) {
                self.early_sleeper = choice.here.thread;
            }
            self.sleeps += 1;
        }
        let sleeper = self.early_sleeper.filter(|sleeper| choice.sleepers.contains(sleeper));
        let mut rivals = choice.ready.iter().copied().chain(sleeper);
        let count = rivals.clone().count();
        self.steps += u64::from(count > 0);
        if let Some(favourite) =
            self.favourite.take_if(|id| choice.ready.contains(id) || choice.here.thread == Some(*id))
        {
            self.rank(favourite).priority = u64::MAX;
        }
        let holder = choice.here.thread.filter(|_| choice.cause != Cause::Blocked);
        if let Some(holder) = holder
            && let Some(priority) = self.reconsider(choice, holder)
        {
            self.rank(holder).priority = priority;
        }
        if let Some(starving) = self.starving(choice.ready) {
            return Some(starving);
        }

        let one_in = match self.strategy {
            // A thread that yields is most likely waiting for another.
            _ if choice.cause == Cause::Yielded && self.random.u8(..4) > 0 => 1,
            // No other new thread gets ahead of it.
            _ if self.favourite.is_some() && holder.is_some() => return None,
            Strategy::Survey => SURVEY_SWITCHES_ONE_IN,
            Strategy::Random(one_in) => one_in.max(1),
            _ => {
                // The last of equals wins, so the holder does.
                let best = rivals.chain(holder).max_by_key(|&thread| self.rank(thread).priority);
                return best.filter(|&best| Some(best) != holder);
            }
        };
        let switches = holder.is_none() || self.random.u64(..one_in) == 0;
        switches.then(|| rivals.nth(self.random.usize(..count.max(1))))?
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

    fn is_watchful(&self) -> bool {
        matches!(self.strategy, Strategy::Survey | Strategy::Sweep { .. })
    }

    fn survey(&self) -> Option<Survey> {
        let extent = Extent {
            points: self.stride.contested(),
            steps: self.steps,
            sleeps: self.sleeps,
            ..Extent::NONE
        };
        (self.strategy == Strategy::Survey).then(|| Survey { extent, stops: self.stops.list() })
    }
}
