//! Vector clocks that cost a pointer to keep.

use std::rc::Rc;

use crate::walk::Point;

/// How many steps of each thread are known. It is copied only when it changes while someone else keeps it.
///
/// A thread's entry in its own clock lags, so that the clock changes only when the thread learns something.
#[derive(Clone, Debug)]
pub(crate) struct Clock(Rc<[u32]>);

/// A point, and all that precedes it.
#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    pub point: Point,
    pub clock: Clock,
}

impl Clock {
    pub fn zero(threads: usize) -> Clock {
        Clock(vec![0; threads].into())
    }

    pub fn counts(&self) -> &[u32] {
        &self.0
    }

    /// Whether the step that follows `point` is known.
    #[inline]
    pub fn has_step(&self, point: Point) -> bool {
        self.0[point.thread as usize] > point.count
    }

    /// Whether the steps that lead to `point` are known.
    #[inline]
    fn has_reached(&self, point: Point) -> bool {
        self.0[point.thread as usize] >= point.count
    }

    pub fn is_same(&self, other: &Clock) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn stamp(&self, point: Point) -> Stamp {
        Stamp { point, clock: self.clone() }
    }

    pub fn merge(&mut self, other: &Clock) {
        if !self.is_same(other) {
            let counts = Rc::make_mut(&mut self.0).iter_mut();
            counts.zip(other.counts()).for_each(|(count, &other)| *count = other.max(*count));
        }
    }

    /// Learns all that `stamp` knows.
    pub fn join(&mut self, stamp: &Stamp) {
        self.merge(&stamp.clock);
        let own = &mut Rc::make_mut(&mut self.0)[stamp.point.thread as usize];
        *own = stamp.point.count.max(*own);
    }

    /// As `join`, in an order where to know a point is to know all before it. Returns whether that was news.
    #[inline]
    pub fn learn(&mut self, stamp: &Stamp) -> bool {
        let is_news = !self.has_reached(stamp.point);
        if is_news {
            self.join(stamp);
        }
        is_news
    }
}
