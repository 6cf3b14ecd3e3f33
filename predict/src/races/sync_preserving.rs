//! Sync-preserving races (Mathur, Pavlogiannis and Viswanathan, 2021).
//!
//! Two accesses race if the closure of what precedes them contains neither. Closures only grow, so an earlier
//! access that has fallen into one is lost to that thread's later accesses too, and is tried once per thread.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::suspects::Suspects;
use super::tally::Tally;
use crate::locks::{Lockset, Locksets};
use crate::order::{Clock, Ideal, Timeline};
use crate::survey::Survey;
use crate::walk::{Event, Point, walk_while};
use crate::{Action, Location, Thread, Trace, Witness};

/// How many tracks a thread has on one variable before its further locations share two.
const MOST_TRACKS: usize = 32;

#[derive(Clone, Copy)]
struct Access {
    count: u32,
    location: Location,
    held: Lockset,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TrackKey {
    thread: Thread,
    is_write: bool,
    location: Option<Location>,
}

/// The reads or the writes of one variable by one thread at one location.
struct Track {
    key: TrackKey,
    accesses: VecDeque<Access>,
    /// The stretch of the last access.
    stretch: u32,
    /// For each other thread, the count below which it can race with none of these.
    cursors: FxHashMap<Thread, u32>,
}

/// A part of a thread in which it takes no lock and learns nothing. Of two like accesses in one stretch, the
/// later races with whatever the earlier does.
struct Stretch {
    number: u32,
    clock: Clock,
}

struct Search<'a> {
    timeline: Timeline<'a>,
    locksets: Locksets,
    stretches: Vec<Stretch>,
    /// Each variable's tracks, sorted by key.
    tracks: FxHashMap<u32, Vec<Track>>,
    /// The closure of what preceded each thread's last suspect.
    closures: FxHashMap<Thread, Ideal>,
    trial: Ideal,
}

pub(super) fn search(
    trace: &dyn Trace,
    survey: &Survey,
    suspects: &Suspects,
    tally: &mut Tally,
) -> Result<()> {
    if suspects.last == 0 {
        return Ok(());
    }
    let timeline = Timeline::new(survey, &suspects.sources);
    let stretch = |thread| Stretch { number: 0, clock: timeline.clock(thread as Thread).clone() };
    let mut search = Search {
        stretches: (0..survey.threads).map(stretch).collect(),
        timeline,
        locksets: Locksets::default(),
        tracks: FxHashMap::default(),
        closures: FxHashMap::default(),
        trial: Ideal::default(),
    };
    walk_while(trace, |event @ Event { step, .. }| {
        if let Some(floor) = suspects.new_floor(event.time) {
            search.timeline.floor.copy_from_slice(floor);
        }
        if suspects.concern(event) {
            search.timeline.pin(event.before());
            if suspects.accesses.contains(event.before()) {
                search.examine(event, tally);
            }
            if suspects.is_last_of_variable(event) {
                search.tracks.remove(&step.operand);
            } else {
                search.remember(event);
            }
        } else if (step.action.acquires() || step.action.releases()) && survey.is_public(step) {
            search.locksets.follow(step);
            search.stretches[step.thread as usize].number += u32::from(step.action.acquires());
        }
        search.timeline.pass(event);
        Ok(event.time < suspects.last)
    })
    .map(drop)
}

impl Search<'_> {
    /// Looks for a race of `event` in each track.
    fn examine(&mut self, event: Event, tally: &mut Tally) {
        let (step, timeline) = (event.step, &self.timeline);
        let (clock, held) = (timeline.clock(step.thread).counts(), self.locksets.held_by(step.thread));
        let own = self.closures.entry(step.thread).or_insert_with(|| Ideal::empty(clock.len()));
        own.reach(timeline, event.before());
        own.close(timeline);
        for track in self.tracks.get_mut(&step.operand).into_iter().flatten() {
            let TrackKey { thread, is_write, .. } = track.key;
            let known = own.counts[thread as usize];
            let is_open = |last: &Access| last.count >= known && tally.wants(last.location, event);
            if thread == step.thread
                || !(is_write || step.action == Action::Write)
                || !track.accesses.back().is_some_and(is_open)
            {
                continue;
            }
            let cursor = track.cursors.entry(step.thread).or_default();
            *cursor = known.max(*cursor);
            self.trial.copy(own);
            let mut next = track.accesses.partition_point(|access| access.count < *cursor);
            while let Some(&access) = track.accesses.get(next) {
                next += 1;
                let earlier = Point { thread, count: access.count };
                if !self.trial.has_step(earlier) && !self.locksets.exclude(access.held, held) {
                    self.trial.reach(timeline, earlier);
                    if self.trial.close_until(timeline, |ideal| ideal.has_step(earlier)) {
                        let witness = || Some(Witness::in_order(self.trial.counts.clone()));
                        tally.add(earlier, access.location, event, witness);
                        break;
                    }
                }
                *cursor = access.count + 1;
            }
        }
    }

    fn remember(&mut self, Event { step, count, .. }: Event) {
        let (thread, location) = (step.thread, step.location);
        let (stretch, clock) = (&mut self.stretches[thread as usize], self.timeline.clock(thread));
        if !stretch.clock.is_same(clock) {
            *stretch = Stretch { number: stretch.number + 1, clock: clock.clone() };
        }
        let key = TrackKey { thread, is_write: step.action == Action::Write, location: Some(location) };
        let track = track_for(self.tracks.entry(step.operand).or_default(), key);
        if std::mem::replace(&mut track.stretch, stretch.number) == stretch.number {
            track.accesses.pop_back();
        }
        let floor = self.timeline.floor[thread as usize];
        while track.accesses.pop_front_if(|access| access.count < floor).is_some() {}
        if track.accesses.capacity() == 0 {
            track.accesses.reserve_exact(1);
        }
        track.accesses.push_back(Access { count, location, held: self.locksets.held_by(thread) });
    }
}

fn track_for(tracks: &mut Vec<Track>, key: TrackKey) -> &mut Track {
    let at = match tracks.binary_search_by_key(&key, |track| track.key) {
        Ok(at) => at,
        Err(at) => {
            let first = tracks.partition_point(|track| track.key.thread < key.thread);
            let is_full =
                tracks.get(first + MOST_TRACKS - 1).is_some_and(|track| track.key.thread == key.thread);
            if is_full && key.location.is_some() {
                return track_for(tracks, TrackKey { location: None, ..key });
            }
            if tracks.is_empty() {
                tracks.reserve_exact(1);
            }
            tracks.insert(
                at,
                Track { key, accesses: VecDeque::new(), stretch: 0, cursors: FxHashMap::default() },
            );
            at
        }
    };
    &mut tracks[at]
}
