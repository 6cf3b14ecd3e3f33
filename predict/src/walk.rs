//! Goes through a trace, and says where each step stands.

use std::fmt;

use anyhow::Result;

use crate::action::ACTIONS;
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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
    scan_while(trace, |steps| {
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
    })?;
    Ok(counts)
}

/// Which variables and locks a pass cares about. It always cares about forks and joins.
pub(crate) struct Filter {
    /// One flag for all threads, then one for each variable, then one for each lock.
    flags: Vec<bool>,
    /// For each action, where its flags start, and a mask for the operand.
    tables: [(usize, u32); ACTIONS.len()],
    threads: usize,
}

impl Filter {
    pub fn new(
        threads: usize,
        variables: impl Iterator<Item = bool>,
        locks: impl Iterator<Item = bool>,
    ) -> Filter {
        let mut flags: Vec<bool> = [true].into_iter().chain(variables).collect();
        let tables = ACTIONS.map(|action| match action {
            Action::Fork | Action::Join => (0, 0),
            _ if action.accesses() => (1, u32::MAX),
            _ => (flags.len(), u32::MAX),
        });
        flags.extend(locks);
        Filter { flags, tables, threads }
    }

    /// As [`walk_while`], over the steps that pass. They are picked without a branch, which would be a guess.
    #[inline]
    pub fn walk_while(&self, trace: &dyn Trace, mut visit: impl FnMut(Event) -> Result<bool>) -> Result<()> {
        const CHUNK: usize = 256;
        let (mut counts, mut start) = (vec![0; self.threads], 0);
        let mut picked = [(0, 0); CHUNK];
        scan_while(trace, |steps| {
            for steps in steps.chunks(CHUNK) {
                let mut length = 0;
                for (at, step) in (0..).zip(steps) {
                    let (count, (first, mask)) =
                        (&mut counts[step.thread as usize], self.tables[step.action as usize]);
                    picked[length % CHUNK] = (at, *count);
                    *count += 1;
                    length += usize::from(self.flags[first + (step.operand & mask) as usize]);
                }
                for &(at, count) in &picked[..length] {
                    if !visit(Event { step: steps[at as usize], time: start + at + 1, count })? {
                        return Ok(false);
                    }
                }
                start += steps.len() as u32;
            }
            Ok(true)
        })
    }
}

/// A scan cannot be stopped, so what comes after `take` has had enough is passed over.
fn scan_while(trace: &dyn Trace, mut take: impl FnMut(&[Step]) -> Result<bool>) -> Result<()> {
    let mut outcome = Ok(true);
    trace.scan(&mut |steps| {
        if matches!(outcome, Ok(true)) {
            outcome = take(steps);
        }
    })?;
    outcome.map(drop)
}

/// The entry of a table that grows at need.
#[inline]
pub(crate) fn entry<T: Default>(table: &mut Vec<T>, number: u32) -> &mut T {
    if number as usize >= table.len() {
        grow(table, number);
    }
    &mut table[number as usize]
}

#[cold]
fn grow<T: Default>(table: &mut Vec<T>, number: u32) {
    table.resize_with(number as usize + 1, T::default);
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

impl Trace for Vec<Step> {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        take(self);
        Ok(())
    }
}
