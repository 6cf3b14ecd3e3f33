//! Goes through a trace, and says where each step stands.

use std::fmt;

use anyhow::Result;

use crate::{Action, Step, Thread, Trace};

/// The most threads of a trace. A clock has a word for each, and each has a clock.
pub const MOST_THREADS: u32 = 20_000;
/// The most steps of a trace.
pub const MOST_STEPS: u32 = u32::MAX - 1;

/// The error for a trace that is sound, but beyond a limit of the provers.
#[derive(Debug)]
pub struct TooLarge(&'static str, u32);

impl TooLarge {
    pub(crate) const STEPS: TooLarge = TooLarge("steps", MOST_STEPS);
    pub(crate) const THREADS: TooLarge = TooLarge("threads", MOST_THREADS);
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the run has more than {} {}, which is too many for prediction", self.1, self.0)
    }
}

impl std::error::Error for TooLarge {}

/// A thread that has made `count` steps. It also stands for the step which comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Point {
    pub thread: Thread,
    pub count: u32,
}

/// A step in its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub step: Step,
    /// Its index plus one, which leaves 0 for "never".
    pub time: u32,
    /// How many steps its thread made before it.
    pub count: u32,
}

impl Event {
    pub fn before(&self) -> Point {
        Point { thread: self.step.thread, count: self.count }
    }

    pub fn after(&self) -> Point {
        Point { thread: self.step.thread, count: self.count + 1 }
    }
}

/// Gives `visit` each event until it returns false. Returns how many steps of each thread it saw.
#[inline]
pub(crate) fn walk_while(
    trace: &dyn Trace,
    mut visit: impl FnMut(Event) -> Result<bool>,
) -> Result<Vec<u32>> {
    let (mut counts, mut time) = (Vec::<u32>::new(), 0);
    let mut take = |steps: &[Step]| {
        if steps.len() > (MOST_STEPS - time) as usize {
            return Err(TooLarge::STEPS.into());
        }
        for &step in steps {
            let other = if matches!(step.action, Action::Fork | Action::Join) { step.operand } else { 0 };
            let highest = step.thread.max(other);
            if highest as usize >= counts.len() {
                anyhow::ensure!(highest < MOST_THREADS, TooLarge::THREADS);
                counts.resize(highest as usize + 1, 0);
            }
            let count = counts[step.thread as usize];
            counts[step.thread as usize] += 1;
            time += 1;
            if !visit(Event { step, time, count })? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    let mut outcome = Ok(true);
    trace.scan(&mut |steps| {
        if matches!(outcome, Ok(true)) {
            outcome = take(steps);
        }
    })?;
    outcome.map(|_| counts)
}

/// The entry of a table that grows at need.
#[inline]
pub(crate) fn entry<T: Default>(table: &mut Vec<T>, number: u32) -> &mut T {
    if number as usize >= table.len() {
        table.resize_with(number as usize + 1, T::default);
    }
    &mut table[number as usize]
}

/// A set of points, at a bit each.
#[derive(Default)]
pub(crate) struct Points(Vec<Vec<u64>>);

impl Points {
    /// Returns whether the point is new.
    #[inline]
    pub fn insert(&mut self, point: Point) -> bool {
        let (word, bit) =
            (entry(entry(&mut self.0, point.thread), point.count / 64), 1 << (point.count % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        let word = self.0.get(point.thread as usize).and_then(|words| words.get(point.count as usize / 64));
        word.is_some_and(|word| word >> (point.count % 64) & 1 == 1)
    }
}

impl Action {
    /// Whether it can be one side of a race.
    pub(crate) fn can_race(self) -> bool {
        matches!(self, Action::Read | Action::Write)
    }

    pub(crate) fn reads(self) -> bool {
        matches!(self, Action::Read | Action::QuietRead | Action::Update)
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Action::Write | Action::QuietWrite | Action::Update)
    }

    pub(crate) fn accesses(self) -> bool {
        self.reads() || self.writes()
    }

    pub(crate) fn acquires(self) -> bool {
        matches!(
            self,
            Action::Acquire | Action::TryAcquire | Action::AcquireShared | Action::TryAcquireShared
        )
    }

    pub(crate) fn releases(self) -> bool {
        matches!(self, Action::Release | Action::ReleaseShared)
    }

    /// Whether it can be the blocked step of a deadlock.
    pub(crate) fn can_block(self) -> bool {
        matches!(self, Action::Acquire | Action::AcquireShared | Action::Block)
    }

    /// Whether it takes or gives up a share of a lock.
    pub fn is_shared(self) -> bool {
        matches!(self, Action::AcquireShared | Action::TryAcquireShared | Action::ReleaseShared)
    }
}

impl Trace for Vec<Step> {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        take(self);
        Ok(())
    }
}
