//! The critical sections of each lock that have a pin in them, and each thread's first acquire after one.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Section;
use crate::Thread;
use crate::walk::{Event, Point};

/// How many visits are added before a sweep is worth while.
const LEAST_SWEEP: usize = if cfg!(test) { 0 } else { 1 << 14 };
const UNPINNED: u32 = 0;
const OPEN: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Visit {
    time: u32,
    /// The thread's count before the acquire.
    start: u32,
    /// Its count after the release, `OPEN` or `UNPINNED`.
    end: u32,
}

#[derive(Default)]
struct LockLog {
    /// When a section with a pin in it last ended.
    last_pinned: u32,
    /// Sorted by thread, and then by whether the visits are shared.
    visitors: Vec<((Thread, bool), VecDeque<Visit>)>,
}

impl LockLog {
    fn find(&self, section: Section) -> Result<usize, usize> {
        self.visitors
            .binary_search_by_key(&(section.acquire.thread, section.claim.is_shared), |visitor| visitor.0)
    }

    /// The last visit of the thread, which is `section` unless there is one that began at `since` or later.
    fn visit(&mut self, section: Section, since: u32) -> &mut Visit {
        let at = self.find(section).unwrap_or_else(|at| {
            self.visitors.insert(at, ((section.acquire.thread, section.claim.is_shared), VecDeque::new()));
            at
        });
        let visits = &mut self.visitors[at].1;
        if visits.back().is_none_or(|last| last.time < since) {
            visits.push_back(Visit { time: section.time, start: section.acquire.count, end: UNPINNED });
        }
        visits.back_mut().expect("there is one now")
    }

    /// Drops the visits before the first that an ideal can still leave open. Returns how many are left.
    fn sweep(&mut self, floor: &[u32]) -> usize {
        let firsts = self.visitors.iter().filter_map(|((thread, _), visits)| {
            visits.iter().find(|visit| visit.end == OPEN || visit.end > floor[*thread as usize])
        });
        let first = firsts.map(|visit| visit.time).min().unwrap_or(u32::MAX);
        self.visitors.retain_mut(|((thread, _), visits)| {
            // A visit that every ideal has overtakes whatever the thread's earlier ones do.
            let passed =
                visits.partition_point(|visit| visit.start < floor[*thread as usize]).saturating_sub(1);
            visits.drain(..passed.max(visits.partition_point(|visit| visit.time < first)));
            !visits.is_empty()
        });
        self.visitors.iter().map(|(_, visits)| visits.len()).sum()
    }
}

#[derive(Default)]
pub(super) struct Visits {
    locks: FxHashMap<u32, LockLog>,
    /// How many more may be added before the next sweep.
    credit: usize,
}

impl Visits {
    #[inline]
    pub fn acquire(&mut self, section: Section) {
        if let Some(log) = self.locks.get_mut(&section.claim.lock) {
            log.visit(section, log.last_pinned);
            self.credit = self.credit.saturating_sub(1);
        }
    }

    /// Notes the first pin in an open section.
    pub fn pin(&mut self, section: Section, floor: &[u32]) {
        self.credit = self.credit.checked_sub(1).unwrap_or_else(|| {
            let left: usize = self.locks.values_mut().map(|log| log.sweep(floor)).sum();
            self.locks.retain(|_, log| !log.visitors.is_empty());
            left + LEAST_SWEEP
        });
        self.locks.entry(section.claim.lock).or_default().visit(section, section.time).end = OPEN;
    }

    /// Notes the end of a section that has a pin.
    pub fn release(&mut self, section: Section, release: Event) {
        let log = self.locks.get_mut(&section.claim.lock).expect("a pin makes a log");
        log.last_pinned = release.time;
        log.visit(section, section.time).end = release.count + 1;
    }

    pub fn end_of(&self, section: Section) -> Option<Point> {
        let log = self.locks.get(&section.claim.lock)?;
        let visits = &log.visitors[log.find(section).ok()?].1;
        let visit = visits.get(partition_from_back(visits, |visit| visit.time < section.time))?;
        (visit.time == section.time && visit.end != OPEN)
            .then_some(Point { count: visit.end, ..section.acquire })
    }

    /// Keeps the sections that began at these times, by lock, and each thread's first acquire after one.
    pub fn keep_only(&mut self, sections: &FxHashMap<u32, FxHashSet<u32>>) {
        self.locks.retain(|lock, log| {
            let mut times = Vec::from_iter(sections.get(lock).into_iter().flatten().copied());
            times.sort_unstable();
            log.visitors.retain_mut(|(_, visits)| {
                let mut passed = 0;
                visits.retain(|visit| {
                    let earlier =
                        std::mem::replace(&mut passed, times.partition_point(|&time| time <= visit.time));
                    passed > earlier
                });
                visits.shrink_to(2 * visits.len());
                !visits.is_empty()
            });
            !log.visitors.is_empty()
        });
    }

    pub fn is_overtaken(&self, section: Section, counts: &[u32]) -> bool {
        self.locks[&section.claim.lock].visitors.iter().any(|&((thread, is_shared), ref visits)| {
            thread != section.acquire.thread
                && !(is_shared && section.claim.is_shared)
                && visits.back().is_some_and(|last| last.time > section.time)
                && visits[partition_from_back(visits, |visit| visit.time < section.time)].start
                    < counts[thread as usize]
        })
    }
}

/// As `partition_point`, but quickest near the back, where most answers are.
#[inline]
pub(super) fn partition_from_back<T>(items: &VecDeque<T>, is_before: impl Fn(&T) -> bool) -> usize {
    let (front, back) = items.as_slices();
    let (skipped, items) =
        if back.first().is_some_and(&is_before) { (front.len(), back) } else { (0, front) };
    let mut width = 2;
    while width < items.len() && !is_before(&items[items.len() - width]) {
        width *= 4;
    }
    let start = items.len().saturating_sub(width);
    skipped + start + items[start..].partition_point(is_before)
}
