//! Follows the reads of one instruction in one context, and decides whether they are redundant.
//!
//! A *run* is a walk from cell to cell. A *series* is a row of runs that cover the same cells.

use wiretap_history::SiteId;

use super::sightings::{SightingId, Sightings};
use super::stack::{Route, Stack};
use super::{Object, Time};
use crate::Cost;

/// Two cells may be neighbours by chance.
const SHORTEST_SCAN: u32 = 3;
/// Three come up together again and again in most programs.
const SHORTEST_REDUNDANT_SCAN: u64 = 4;
/// Two passes are linear.
const FEWEST_SCANS: u64 = 3;
/// How many steps of each run show which loop makes it.
const STEPS_ROUTED: u32 = 16;
/// How often to try to name a structure, which fails each time if it is a library's own.
const MOST_ATTEMPTS: u8 = 8;

/// A walk over one shape of structure. The one that begins a series then stands for all its runs.
pub trait Run: Copy + Default {
    /// How many cells it has read; for a series, how many its longest run has.
    fn length(&self) -> u32;

    /// The object at which it began.
    fn start(&self) -> Object;

    /// Whether `next`, which has only begun, might turn out to belong to this series.
    fn may_repeat(&self, next: &Self) -> bool;

    /// Adds the finished run `next` to this series, if it belongs there.
    fn absorb(&mut self, next: &Self) -> Relation;

    /// Whether it only picks a path through its structure, as a look-up in a tree does.
    fn is_search(&self) -> bool {
        false
    }
}

pub enum Relation {
    /// The run belongs to the series, and read so many cells again.
    Repeats(u32),
    /// It neither belongs to the series nor ends it.
    Aside,
    Unrelated,
}

/// Where and when a read is made.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub stack: &'a Stack,
    pub site: SiteId,
    pub is_in_jdk: bool,
    pub now: Time,
}

/// Asks for the name and context of a structure that has been read since some time.
#[derive(Clone, Copy)]
pub struct Inquiry {
    pub start: Object,
    pub since: Time,
    pub is_repeated: bool,
}

#[derive(Clone, Copy, Default)]
struct Series<R> {
    runs: R,
    began: Time,
    cost: Cost,
    /// How many of the runs were begun by the very loop that made their steps.
    wraps: u64,
}

impl<R: Run> Series<R> {
    /// Runs that halve each time, as in divide and conquer, waste less than the longest. An index that wraps, as
    /// in `table[i % 10]`, is one linear pass.
    fn is_redundant(&self) -> bool {
        let Cost { wasted, scans, longest, .. } = self.cost;
        scans >= FEWEST_SCANS
            && longest >= SHORTEST_REDUNDANT_SCAN
            && 4 * wasted >= 5 * longest
            && 3 * self.wraps < scans
            && !self.runs.is_search()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Watch<R> {
    pub run: R,
    pub began: Time,
    pub last_read: Time,
    /// The route of the run's steps.
    steps: Option<Route>,
    has_wrapped: bool,
    series: Series<R>,
    /// Of all the runs, and of the redundant series among them.
    cost: Cost,
    largest_series: u64,
    traversal: Option<SightingId>,
    redundancy: Option<SightingId>,
    attempts: u8,
}

impl<R: Run> Watch<R> {
    /// Notes that the run has gone one cell further.
    #[inline]
    pub fn step(&mut self, moment: Moment) -> Option<Inquiry> {
        let last_read = std::mem::replace(&mut self.last_read, moment.now);
        if self.run.length() > STEPS_ROUTED {
            return None;
        }
        if let Some(route) = moment.stack.route_since(last_read) {
            self.steps = Some(self.steps.map_or(route, |steps| steps.and(route)));
        }
        let is_news = self.run.length() == SHORTEST_SCAN && self.traversal.is_none();
        self.inquire(is_news, self.run.start(), self.began, false)
    }

    /// Ends the run, and begins `next`.
    #[inline]
    pub fn restart(&mut self, next: R, moment: Moment) -> Option<Inquiry> {
        self.end_run();
        let is_step =
            |steps: Route| moment.stack.route_since(self.last_read).is_some_and(|route| steps.covers(route));
        self.has_wrapped = self.steps.take().is_some_and(is_step);
        (self.run, self.began, self.last_read) = (next, moment.now, moment.now);

        // The stack may be gone by the time that the series is known to be redundant.
        let Series { runs, began, cost, .. } = &self.series;
        let is_news = self.redundancy.is_none() && cost.scans + 1 >= FEWEST_SCANS && cost.longest > 1;
        self.inquire(is_news && !self.has_wrapped && runs.may_repeat(&next), runs.start(), *began, true)
    }

    fn inquire(&self, is_news: bool, start: Object, since: Time, is_repeated: bool) -> Option<Inquiry> {
        (is_news && self.attempts < MOST_ATTEMPTS).then_some(Inquiry { start, since, is_repeated })
    }

    pub fn answer(&mut self, inquiry: Inquiry, sighting: Option<SightingId>) {
        *if inquiry.is_repeated { &mut self.redundancy } else { &mut self.traversal } = sighting;
        self.attempts += u8::from(sighting.is_none());
    }

    #[inline]
    fn end_run(&mut self) {
        let length = u64::from(self.run.length());
        let cost = Cost { reads: length, longest: length, ..Cost::default() };
        self.cost.add(cost);
        let relation =
            if self.series.cost.scans > 0 { self.series.runs.absorb(&self.run) } else { Relation::Unrelated };
        match relation {
            Relation::Repeats(cells) => {
                self.series.cost.add(Cost { wasted: cells.into(), scans: 1, ..cost });
                self.series.wraps += u64::from(self.has_wrapped);
            }
            Relation::Aside => {}
            Relation::Unrelated => {
                self.end_series();
                let cost = Cost { scans: length.min(1), ..cost };
                self.series = Series { runs: self.run, began: self.began, cost, wraps: 0 };
            }
        }
    }

    #[inline]
    fn end_series(&mut self) {
        if self.series.is_redundant() {
            self.cost.add(Cost { reads: 0, ..self.series.cost });
            self.largest_series = self.largest_series.max(self.series.cost.reads);
        }
    }

    /// Hands over what the watch has counted.
    #[inline]
    pub fn retire(mut self, sightings: &mut Sightings) {
        if self.traversal.is_none() && self.redundancy.is_none() {
            return;
        }
        self.end_run();
        self.end_series();
        match (self.redundancy, self.traversal) {
            (Some(id), _) if self.cost.wasted > 0 => sightings.count(id, self.cost, self.largest_series),
            (_, Some(id)) => {
                sightings.count(id, Cost { wasted: 0, scans: 0, ..self.cost }, self.cost.longest)
            }
            _ => {}
        }
    }
}
