//! Sets of steps that can run on their own.

use super::{Section, Timeline};
use crate::walk::Point;

/// The first few steps of each thread, along with every step that one of them read from, joined or was forked by.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ideal {
    pub counts: Vec<u32>,
    /// The sections that begin in it and do not end in it.
    pub open: Vec<Section>,
}

impl Ideal {
    pub fn empty(threads: usize) -> Ideal {
        Ideal { counts: vec![0; threads], open: Vec::new() }
    }

    /// As `clone_from`, which a derived `Clone` would allocate for.
    pub fn copy(&mut self, other: &Ideal) {
        self.counts.clone_from(&other.counts);
        self.open.clone_from(&other.open);
    }

    pub fn has_step(&self, point: Point) -> bool {
        self.counts[point.thread as usize] > point.count
    }

    /// Adds all that a thread needs to reach a pinned point.
    pub fn reach(&mut self, timeline: &Timeline, point: Point) {
        let clock = &timeline.moment(point).expect("the point is pinned").clock;
        for (thread, &known) in (0..).zip(clock.counts()) {
            let count = if thread == point.thread { point.count } else { known };
            if count > self.counts[thread as usize] {
                self.counts[thread as usize] = count;
                self.open.retain(|section| section.acquire.thread != thread);
                let moment =
                    timeline.moment(Point { thread, count }).expect("clocks hold only pinned points");
                self.open.extend_from_slice(&moment.open);
            }
        }
    }

    /// Ends sections until the steps can run in their recorded order: the sync-preserving closure.
    pub fn close(&mut self, timeline: &Timeline) {
        self.close_until(timeline, |_| false);
    }

    /// As `close`, but stops and returns false as soon as it is `hopeless`.
    pub fn close_until(&mut self, timeline: &Timeline, hopeless: impl Fn(&Ideal) -> bool) -> bool {
        while !hopeless(self) {
            // The newest are the likeliest, since the others have been tried.
            let overtaken = self.open.iter().rfind(|&&section| timeline.is_overtaken(section, &self.counts));
            let Some(&section) = overtaken else { return true };
            self.reach(timeline, timeline.end_of(section).expect("the later acquire waited for it"));
        }
        false
    }
}
