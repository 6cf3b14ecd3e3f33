//! Drops the past that lies above the floor, but in which no ideal can end any more.
//!
//! One late access by a thread that knows nothing keeps the floor at the start of the run. Yet each ideal to come
//! starts from *roots*: the pinned points, what threads know now, the writes that they may still read, and the
//! ideals that are kept. It grows only by ending a section that is open where it stops. So all its stops can be
//! found by going from each root to the ends of its open sections, and on to whatever those know beyond the root.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Section, Timeline};
use crate::order::{Ideal, Order};
use crate::walk::Point;

/// With fewer moments, there is little to gain.
pub(super) const LEAST_PRUNED: usize = if cfg!(test) { 1 } else { 1 << 18 };
/// A search is given up after so many steps for each moment, which keeps time linear. It is tried again at twice the size.
const STEPS_PER_MOMENT: usize = if cfg!(test) { 1 << 10 } else { 4 };

struct Search<'a> {
    timeline: &'a Timeline<'a>,
    /// For each thread, which of its moments are needed.
    needed: Vec<Vec<bool>>,
    /// The times of the needed sections, by lock.
    sections: FxHashMap<u32, FxHashSet<u32>>,
    steps_left: usize,
    /// For the root in hand.
    pending: Vec<Point>,
    seen: FxHashSet<u32>,
}

impl Timeline<'_> {
    /// Prunes if it is time to. From then on, ideals may grow only from `ideals` and from points that are
    /// [pinned for now](Self::pin_for_now).
    #[inline]
    pub fn prune<'i>(&mut self, ideals: impl Iterator<Item = &'i Ideal>) {
        if self.until_pruning > 0 {
            return;
        }
        let size = |timeline: &Self| timeline.threads.iter().map(|log| log.moments.len()).sum::<usize>();
        if size(self) >= LEAST_PRUNED
            && let Some(Search { needed, sections, .. }) = Search::new(self, size(self)).run(ideals)
        {
            for (log, needed) in self.threads.iter_mut().zip(needed) {
                let mut needed = needed.into_iter();
                log.moments.retain(|_| needed.next() == Some(true));
                // A sweep could no longer tell why they are needed.
                log.moments.iter_mut().for_each(|moment| moment.is_for_good = true);
                log.swept = log.moments.len();
            }
            self.locks.keep_only(&sections);
        }
        self.until_pruning = if cfg!(test) { 1 } else { size(self).max(LEAST_PRUNED) };
    }
}

impl<'a> Search<'a> {
    fn new(timeline: &'a Timeline, moments: usize) -> Search<'a> {
        Search {
            timeline,
            needed: timeline.threads.iter().map(|log| vec![false; log.moments.len()]).collect(),
            sections: FxHashMap::default(),
            steps_left: STEPS_PER_MOMENT * moments,
            pending: Vec::new(),
            seen: FxHashSet::default(),
        }
    }

    /// `None` if it takes too long.
    fn run<'i>(mut self, ideals: impl Iterator<Item = &'i Ideal>) -> Option<Self> {
        let timeline = self.timeline;
        for (thread, log) in (0..).zip(&timeline.threads) {
            let open = log.open.iter().filter(|(_, is_pinned)| *is_pinned).map(|&(section, _)| section);
            self.follow(
                timeline.clocks.clock(thread).counts(),
                Some(Point { thread, count: u32::MAX }),
                open,
            )?;
            for moment in log.moments.iter().filter(|moment| moment.is_pinned_for_now()) {
                self.follow(moment.clock.counts(), Some(Point { thread, count: moment.count }), [])?;
            }
        }
        for write in timeline.clocks.last_writes().filter(|write| timeline.sources.contains(write.point)) {
            self.follow(write.clock.counts(), Some(write.point), [])?;
        }
        for ideal in ideals {
            self.follow(&ideal.counts, None, ideal.open.iter().copied())?;
        }
        Some(self)
    }

    /// Marks the stops of a root that has `counts`, but for its `own` thread, and has the sections `open` too.
    fn follow(
        &mut self,
        counts: &[u32],
        own: Option<Point>,
        open: impl IntoIterator<Item = Section>,
    ) -> Option<()> {
        let root = |thread| {
            own.filter(|own| own.thread == thread).unwrap_or(Point { thread, count: counts[thread as usize] })
        };
        self.seen.clear();
        self.pending.extend((0..counts.len() as u32).map(root));
        open.into_iter().for_each(|section| self.end(section, root));
        while let Some(point) = self.pending.pop() {
            self.steps_left = self.steps_left.checked_sub(1)?;
            // If an earlier search dropped the point, this is another's moment, which it does no harm to keep.
            let log = &self.timeline.threads[point.thread as usize];
            if let Some(at) = log.place_of(point.count) {
                self.needed[point.thread as usize][at] = true;
                log.moments[at].open.iter().for_each(|&section| self.end(section, root));
            }
        }
        Some(())
    }

    fn end(&mut self, section: Section, root: impl Fn(u32) -> Point) {
        if !self.seen.insert(section.time) {
            return;
        }
        self.sections.entry(section.claim.lock).or_default().insert(section.time);
        let Some(end) = self.timeline.end_of(section) else { return };
        let known = self.timeline.moment(end).map_or(&[][..], |moment| moment.clock.counts());
        let points = (0..).zip(known).map(|(thread, &count)| Point { thread, count });
        self.pending.extend(points.filter(|point| point.count > root(point.thread).count).chain([end]));
    }
}
