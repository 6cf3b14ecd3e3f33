//! The past of each thread and lock, as far as closing an ideal needs it.
//!
//! An ideal can end a thread only at a few points: those that other threads learnt of, those that a prover
//! asks about, and the ends of the critical sections around either. Only these are *pinned*, and only the
//! sections around a pin are kept, with each thread's first acquire after one. What lies below the *floor*,
//! which every ideal to come will contain, is dropped.

mod pruning;

use std::collections::VecDeque;
use std::rc::Rc;

use super::visits::{Visits, partition_from_back};
use super::{Clock, Clocks, Edges, Order};
use crate::locks::Claim;
use crate::survey::Survey;
use crate::walk::{Event, Point, Points};
use crate::{Action, Step, Thread};

/// How many moments a thread gains before a sweep is worth while.
const LEAST_SWEEP: usize = if cfg!(test) { 0 } else { 1024 };

/// A critical section.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    pub acquire: Point,
    pub time: u32,
    pub claim: Claim,
}

impl Section {
    /// Whether the two cannot overlap.
    pub fn excludes(self, other: Section) -> bool {
        self.acquire.thread != other.acquire.thread && self.claim.excludes(other.claim)
    }
}

/// The state of a thread at each pinned point from `count` to the next moment.
pub(super) struct Moment {
    count: u32,
    pub clock: Clock,
    pub open: Rc<[Section]>,
    /// Shared with each [`Pin`].
    pins: Option<Rc<()>>,
    is_for_good: bool,
}

impl Moment {
    fn is_pinned_for_now(&self) -> bool {
        self.pins.as_ref().is_some_and(|pins| Rc::strong_count(pins) > 1)
    }
}

/// Keeps a point pinned.
pub(crate) struct Pin {
    _share: Rc<()>,
}

#[derive(Default)]
struct ThreadLog {
    moments: VecDeque<Moment>,
    /// How many moments the last sweep left.
    swept: usize,
    /// The sections that are open now, each with whether a pin lies in it.
    open: Vec<(Section, bool)>,
}

impl ThreadLog {
    /// Which of the moments is that of the pinned point at `count`.
    fn place_of(&self, count: u32) -> Option<usize> {
        partition_from_back(&self.moments, |moment| moment.count <= count).checked_sub(1)
    }

    /// Drops the moments that are no longer pinned, unless they end a section around one that is.
    fn sweep(&mut self) {
        let mut open: Rc<[Section]> = Rc::new([]);
        self.moments.retain(|moment| {
            let has_ended = |section: &Section| moment.open.iter().all(|other| other.time != section.time);
            let is_kept = moment.is_for_good || moment.is_pinned_for_now() || open.iter().any(has_ended);
            if is_kept {
                open = moment.open.clone();
            }
            is_kept
        });
        self.swept = self.moments.len();
    }
}

/// Follows a trace under the order of [`Edges::Reads`], and remembers.
pub(crate) struct Timeline<'a> {
    lengths: &'a [u32],
    clocks: Clocks<'a>,
    sources: &'a Points,
    threads: Vec<ThreadLog>,
    locks: Visits,
    no_sections: Rc<[Section]>,
    /// How many more moments may be added before it is time to prune.
    until_pruning: usize,
    /// The least count of each thread in any ideal that is closed from now on.
    pub floor: Vec<u32>,
}

impl<'a> Timeline<'a> {
    /// `sources` are those of an earlier pass under the same order.
    pub fn new(survey: &'a Survey, sources: &'a Points) -> Timeline<'a> {
        Timeline {
            lengths: &survey.lengths,
            clocks: Clocks::new(survey, Edges::Reads),
            sources,
            threads: (0..survey.threads).map(|_| ThreadLog::default()).collect(),
            locks: Visits::default(),
            no_sections: Rc::new([]),
            until_pruning: pruning::LEAST_PRUNED,
            floor: vec![0; survey.threads],
        }
    }

    pub fn clock(&self, thread: Thread) -> &Clock {
        self.clocks.clock(thread)
    }

    /// Takes in the next step. It may be spared those that [`Survey::shared`] leaves out.
    #[inline]
    pub fn pass(&mut self, event: Event) {
        let Step { action, operand, .. } = event.step;
        match action {
            _ if action.acquires() => return self.acquire(event),
            _ if action.releases() => return self.release(event),
            Action::Join => self.pin(Point { thread: operand, count: self.lengths[operand as usize] }),
            _ => {}
        }
        self.clocks.pass(event);
        if self.sources.contains(event.after()) {
            self.pin(event.after());
        }
    }

    /// Lets ideals end at the point where a thread is now.
    pub fn pin(&mut self, point: Point) {
        self.note(point).is_for_good = true;
    }

    /// The same, for as long as the pin is kept.
    pub fn pin_for_now(&mut self, point: Point) -> Pin {
        Pin { _share: self.note(point).pins.get_or_insert_default().clone() }
    }

    fn note(&mut self, Point { thread, count }: Point) -> &mut Moment {
        let (log, clock) = (&mut self.threads[thread as usize], self.clocks.clock(thread));
        let last = log.moments.back();
        let times = log.open.iter().map(|(section, _)| section.time);
        let open = match last.filter(|last| times.eq(last.open.iter().map(|section| section.time))) {
            Some(last) if last.clock.is_same(clock) => {
                return log.moments.back_mut().expect("it is the last");
            }
            Some(last) => last.open.clone(),
            None if log.open.is_empty() => self.no_sections.clone(),
            None => log.open.iter().map(|&(section, _)| section).collect(),
        };
        let floor = self.floor[thread as usize];
        for (section, is_pinned) in log.open.iter_mut().filter(|(_, is_pinned)| !is_pinned) {
            *is_pinned = true;
            self.locks.pin(*section, &self.floor);
        }
        while log.moments.get(1).is_some_and(|next| next.count <= floor) {
            log.moments.pop_front();
        }
        if log.moments.len() >= 2 * log.swept + LEAST_SWEEP {
            log.sweep();
        }
        self.until_pruning = self.until_pruning.saturating_sub(1);
        log.moments.push_back_mut(Moment {
            count,
            clock: clock.clone(),
            open,
            pins: None,
            is_for_good: false,
        })
    }

    fn acquire(&mut self, event: Event) {
        let section = Section { acquire: event.before(), time: event.time, claim: Claim::of(event.step) };
        let thread = event.step.thread as usize;
        self.threads[thread].open.push((section, false));
        self.locks.acquire(section);
    }

    fn release(&mut self, event: Event) {
        let (open, claim) = (&mut self.threads[event.step.thread as usize].open, Claim::of(event.step));
        let at = open.iter().rposition(|(section, _)| section.claim == claim).expect("the survey checked it");
        let (section, is_pinned) = open.remove(at);
        if is_pinned {
            self.locks.release(section, event);
            self.note(event.after());
        }
    }

    /// The state at a pinned point.
    pub(super) fn moment(&self, point: Point) -> Option<&Moment> {
        let log = &self.threads[point.thread as usize];
        log.moments.get(log.place_of(point.count)?)
    }

    /// The point after the release of a pinned section, if that has happened.
    pub fn end_of(&self, section: Section) -> Option<Point> {
        self.locks.end_of(section)
    }

    /// Whether `step` must have run for a thread to reach the pinned `point`.
    pub fn needs(&self, point: Point, step: Point) -> bool {
        match point.thread == step.thread {
            true => point.count > step.count,
            false => self.moment(point).is_some_and(|moment| moment.clock.has_step(step)),
        }
    }

    /// Whether the steps within `counts` include an acquire that had to wait for the end of a pinned section.
    pub fn is_overtaken(&self, section: Section, counts: &[u32]) -> bool {
        self.locks.is_overtaken(section, counts)
    }
}
