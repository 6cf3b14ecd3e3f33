//! Sets of steps that can run on their own.

use super::{Section, Timeline};
use crate::Thread;
use crate::walk::Point;

/// From this many threads on, a look-up that may spare a join is cheaper than the join.
const MANY_THREADS: usize = if cfg!(test) { 4 } else { 32 };

/// The first few steps of each thread, along with every step that one of them read from, joined or was forked by.
#[derive(Debug, Default)]
pub(crate) struct Ideal {
    pub counts: Vec<u32>,
    /// The sections that begin in it and do not end in it.
    pub open: Vec<Section>,
    /// The threads whose counts have grown since `open` was brought up to date.
    moved: Vec<Thread>,
}

impl Ideal {
    pub fn empty(threads: usize) -> Ideal {
        Ideal { counts: vec![0; threads], ..Ideal::default() }
    }

    pub fn copy(&mut self, other: &Ideal) {
        self.counts.clone_from(&other.counts);
        self.open.clone_from(&other.open);
    }

    pub fn has_step(&self, point: Point) -> bool {
        self.counts[point.thread as usize] > point.count
    }

    /// Adds all that a thread needs to reach a pinned point.
    pub fn reach(&mut self, timeline: &Timeline, point: Point) {
        self.grow(timeline, point);
        self.update_open(timeline);
    }

    /// Ends sections until the steps can run in their recorded order: the sync-preserving closure.
    pub fn close(&mut self, timeline: &Timeline) {
        self.close_until(timeline, |_| false);
        // Each thread keeps such an ideal, and on the way each may have had a section open.
        self.open.shrink_to(MANY_THREADS);
        self.moved.shrink_to(MANY_THREADS);
    }

    /// As `close`, but stops and returns false as soon as it is `hopeless`.
    pub fn close_until(&mut self, timeline: &Timeline, hopeless: impl Fn(&Ideal) -> bool) -> bool {
        while !hopeless(self) {
            // Of the open sections on a lock, all but the last are then seen to be overtaken at a glance.
            self.open.sort_unstable_by_key(|section| (section.claim.lock, section.time));
            for at in 0..self.open.len() {
                let section = self.open[at];
                if self.open.get(at + 1).is_some_and(|next| next.excludes(section))
                    || timeline.is_overtaken(section, &self.counts)
                {
                    self.grow(timeline, timeline.end_of(section).expect("the later acquire waited for it"));
                }
            }
            if self.moved.is_empty() {
                return true;
            }
            self.update_open(timeline);
        }
        false
    }

    fn grow(&mut self, timeline: &Timeline, point: Point) {
        let frontier = Point { count: self.counts[point.thread as usize], ..point };
        if frontier.count > 0 && frontier.count >= point.count {
            return;
        }
        let clock = &timeline.moment(point).expect("the point is pinned").clock;
        let has_clock = self.counts.len() >= MANY_THREADS
            && frontier.count > 0
            && timeline.moment(frontier).is_some_and(|moment| moment.clock.is_same(clock));
        let news = (0..).zip(if has_clock { &[] } else { clock.counts() });
        for (thread, &count) in news.chain([(point.thread, &point.count)]) {
            if count > self.counts[thread as usize] {
                self.counts[thread as usize] = count;
                self.moved.push(thread);
            }
        }
    }

    fn update_open(&mut self, timeline: &Timeline) {
        self.moved.sort_unstable();
        self.moved.dedup();
        self.open.retain(|section| self.moved.binary_search(&section.acquire.thread).is_err());
        for thread in self.moved.drain(..) {
            let frontier = Point { thread, count: self.counts[thread as usize] };
            self.open
                .extend_from_slice(&timeline.moment(frontier).expect("clocks hold only pinned points").open);
        }
    }
}
