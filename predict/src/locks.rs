//! Who holds which locks.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use crate::walk::{Event, entry};
use crate::{Step, Thread};

/// A lock, and whether only a share of it is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Claim {
    pub lock: u32,
    pub is_shared: bool,
}

impl Claim {
    pub fn of(step: Step) -> Claim {
        Claim { lock: step.operand, is_shared: step.action.is_shared() }
    }

    /// Whether two threads cannot have both at once.
    pub fn excludes(self, other: Claim) -> bool {
        self.lock == other.lock && !(self.is_shared && other.is_shared)
    }
}

/// A set of claims in a word, which [`Locksets`] gives its meaning. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Lockset(u32);

impl Lockset {
    pub const EMPTY: Lockset = Lockset(0);
}

/// Every lockset so far, each as a smaller one and one more claim, and the one that each thread holds.
#[derive(Default)]
pub(crate) struct Locksets {
    links: Vec<(Lockset, Claim)>,
    numbers: FxHashMap<(Lockset, Claim), Lockset>,
    held: Vec<Lockset>,
    has_shares: bool,
}

impl Locksets {
    #[inline]
    pub fn held_by(&self, thread: Thread) -> Lockset {
        self.held.get(thread as usize).copied().unwrap_or_default()
    }

    /// Whether any claim so far is shared.
    pub fn has_shares(&self) -> bool {
        self.has_shares
    }

    /// Follows an acquire or a release. Returns false for the release of what the thread does not hold.
    #[inline]
    pub fn follow(&mut self, step: Step) -> bool {
        let (held, claim) = (self.held_by(step.thread), Claim::of(step));
        let held = match self.link(held) {
            _ if step.action.acquires() => self.with(held, claim),
            Some((rest, latest)) if latest == claim => rest,
            _ if self.claims(held).any(|other| other == claim) => {
                self.filter(held, |_, other| other != claim)
            }
            _ => return false,
        };
        *entry(&mut self.held, step.thread) = held;
        true
    }

    /// The latest claim comes first.
    #[inline]
    pub fn claims(&self, set: Lockset) -> impl Iterator<Item = Claim> {
        std::iter::successors(self.link(set), |&(rest, _)| self.link(rest)).map(|(_, claim)| claim)
    }

    /// Whether a thread that holds `set` keeps another from `claim`.
    #[inline]
    pub fn blocks(&self, set: Lockset, claim: Claim) -> bool {
        self.claims(set).any(|held| held.excludes(claim))
    }

    /// Whether two threads cannot hold both at once.
    #[inline]
    pub fn exclude(&self, one: Lockset, other: Lockset) -> bool {
        self.claims(one).any(|claim| self.blocks(other, claim))
    }

    #[inline]
    pub fn is_subset(&self, part: Lockset, whole: Lockset) -> bool {
        part == whole || self.claims(part).all(|claim| self.claims(whole).any(|held| held == claim))
    }

    pub fn common(&mut self, one: Lockset, other: Lockset) -> Lockset {
        self.filter(one, |sets, claim| sets.claims(other).any(|held| held == claim))
    }

    #[inline]
    pub fn filter(&mut self, set: Lockset, keep: impl Fn(&Locksets, Claim) -> bool) -> Lockset {
        if self.claims(set).all(|claim| keep(self, claim)) {
            return set;
        }
        let kept: Vec<Claim> = self.claims(set).filter(|&claim| keep(self, claim)).collect();
        kept.into_iter().rev().fold(Lockset::EMPTY, |set, claim| self.with(set, claim))
    }

    #[inline]
    fn link(&self, set: Lockset) -> Option<(Lockset, Claim)> {
        Some(self.links[set.0.checked_sub(1)? as usize])
    }

    #[inline]
    fn with(&mut self, set: Lockset, claim: Claim) -> Lockset {
        *self.numbers.entry((set, claim)).or_insert_with(|| {
            self.links.push((set, claim));
            self.has_shares |= claim.is_shared;
            Lockset(self.links.len() as u32)
        })
    }
}

/// Locksets of a trace that is not yet known to respect its locks.
#[derive(Default)]
pub(crate) struct CheckedLocksets {
    pub sets: Locksets,
    holders: Vec<Holders>,
}

#[derive(Clone, Copy, Default)]
struct Holders {
    sharers: u16,
    is_owned: bool,
}

impl CheckedLocksets {
    /// Follows an acquire or a release. A lock's owner may take a share too, as a step towards giving it up.
    #[inline]
    pub fn follow(&mut self, Event { step, time, .. }: Event) -> Result<()> {
        let (claim, index, Step { thread, operand: lock, .. }) = (Claim::of(step), time - 1, step);
        let (holders, takes) = (entry(&mut self.holders, lock), step.action.acquires());
        if takes && (holders.is_owned || holders.sharers > 0) {
            let holds = |is_shared| {
                self.sets.claims(self.sets.held_by(thread)).any(|held| held == Claim { lock, is_shared })
            };
            let may_share = claim.is_shared && !holds(true) && (!holders.is_owned || holds(false));
            ensure!(may_share, "at step {index}, thread {thread} takes lock {lock}, which is held");
        }
        ensure!(
            self.sets.follow(step),
            "at step {index}, thread {thread} gives up lock {lock} without holding it"
        );
        match (claim.is_shared, takes) {
            (true, true) => holders.sharers += 1,
            (true, false) => holders.sharers -= 1,
            (false, _) => holders.is_owned = takes,
        }
        Ok(())
    }
}
