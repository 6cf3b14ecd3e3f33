//! Sync-preserving races (Mathur, Pavlogiannis and Viswanathan, 2021).
//!
//! Two accesses race if the closure of what precedes them contains neither. Closures only grow, so an earlier
//! access that has fallen into one is lost to that thread's later accesses too, and is tried once per thread.
//!
//! A first round keeps only the latest accesses of each track. Where one that it dropped could have mattered,
//! a second round keeps them all.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::suspects::Suspects;
use super::tally::Tally;
use super::tracks::{Access, Lane, Lanes, Retention};
use crate::locks::Locksets;
use crate::order::{Clock, Ideal, Pin, Timeline};
use crate::survey::Survey;
use crate::walk::{Event, Point};
use crate::{Action, Thread, Trace, Witness};

/// How many accesses a track keeps in the first round.
const FIRST_ROOM: usize = if cfg!(test) { 1 } else { 64 };

struct Round<'a> {
    room: usize,
    timeline: Timeline<'a>,
    locksets: Locksets,
    /// The number of each thread's stretch, and its clock there.
    stretches: Vec<(u32, Clock)>,
    variables: FxHashMap<u32, Lanes>,
    /// The closure of what preceded each thread's last suspect.
    closures: FxHashMap<Thread, Ideal>,
    trial: Ideal,
    /// The variables that need more room.
    unsettled: FxHashSet<u32>,
}

pub(super) fn search(
    trace: &dyn Trace,
    survey: &Survey,
    suspects: &Suspects,
    tally: &mut Tally,
) -> Result<()> {
    if suspects.last > 0 {
        let unsettled =
            Round::new(survey, suspects, FIRST_ROOM).run(trace, survey, suspects, tally, |_| true)?;
        if !unsettled.is_empty() {
            let is_wanted = |variable| unsettled.contains(&variable);
            Round::new(survey, suspects, usize::MAX).run(trace, survey, suspects, tally, is_wanted)?;
        }
    }
    Ok(())
}

impl<'a> Round<'a> {
    fn new(survey: &'a Survey, suspects: &'a Suspects, room: usize) -> Round<'a> {
        Round {
            room,
            timeline: Timeline::new(survey, &suspects.sources),
            locksets: Locksets::default(),
            stretches: vec![(0, Clock::zero(0)); survey.threads],
            variables: FxHashMap::default(),
            closures: FxHashMap::default(),
            trial: Ideal::default(),
            unsettled: FxHashSet::default(),
        }
    }

    fn run(
        mut self,
        trace: &dyn Trace,
        survey: &Survey,
        suspects: &Suspects,
        tally: &mut Tally,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Result<FxHashSet<u32>> {
        let mut floor_lasts = 0;
        survey.shared().walk_while(trace, |event @ Event { step, .. }| {
            if event.time > floor_lasts {
                let floor;
                (floor, floor_lasts) = suspects.floor(event.time);
                self.timeline.floor.copy_from_slice(floor);
            }
            if suspects.concern(event) && is_wanted(step.operand) {
                let pin = self.timeline.pin_for_now(event.before());
                if suspects.accesses.contains(event.before()) {
                    self.examine(event, tally);
                }
                if suspects.is_last_of_variable(event) {
                    self.variables.remove(&step.operand);
                } else {
                    self.remember(event, pin);
                }
            } else if step.action.acquires() || step.action.releases() {
                self.locksets.follow(step);
                self.stretches[step.thread as usize].0 += u32::from(step.action.acquires());
            }
            self.timeline.pass(event);
            self.timeline.prune(self.closures.values());
            Ok(event.time < suspects.last)
        })?;
        Ok(self.unsettled)
    }

    /// Looks for a race of `event` in each track.
    fn examine(&mut self, event: Event, tally: &mut Tally) {
        let (step, timeline, locksets) = (event.step, &self.timeline, &self.locksets);
        let held = locksets.held_by(step.thread);
        let own = self.closures.entry(step.thread).or_insert_with(|| Ideal::empty(timeline.floor.len()));
        own.reach(timeline, event.before());
        own.close(timeline);
        let lanes = self.variables.get_mut(&step.operand).into_iter().flat_map(|lanes| &mut lanes.0);
        for Lane { thread, tracks, .. } in lanes.filter(|lane| lane.last >= own.counts[lane.thread as usize])
        {
            let (thread, known) = (*thread, own.counts[*thread as usize]);
            for track in tracks.iter_mut().filter(|track| track.last.count >= known) {
                if !(track.is_write || step.action == Action::Write)
                    || !tally.wants(track.last.location, event)
                {
                    continue;
                }
                let (trial, mut is_fresh) = (&mut self.trial, true);
                let races = |&Access { count, held: other_held, .. }: &Access| {
                    let earlier = Point { thread, count };
                    if locksets.exclude(other_held, held) || !is_fresh && trial.has_step(earlier) {
                        return false;
                    }
                    if std::mem::take(&mut is_fresh) {
                        trial.copy(own);
                    }
                    trial.reach(timeline, earlier);
                    trial.close_until(timeline, |ideal| ideal.has_step(earlier))
                };
                if let Some(&Access { count, location, .. }) = track.find(step.thread, known, races) {
                    tally.add(Point { thread, count }, location, event, || {
                        Some(Witness::in_order(trial.counts.clone()))
                    });
                } else if track
                    .dropped()
                    .is_some_and(|(last, guards)| last >= known && !locksets.exclude(guards, held))
                {
                    self.unsettled.insert(step.operand);
                }
            }
        }
    }

    fn remember(&mut self, Event { step, count, .. }: Event, pin: Pin) {
        let (thread, location) = (step.thread, step.location);
        let ((stretch, known), clock) = (&mut self.stretches[thread as usize], self.timeline.clock(thread));
        if !known.is_same(clock) {
            (*stretch, *known) = (*stretch + 1, clock.clone());
        }
        let access =
            Access { count, location, held: self.locksets.held_by(thread), stretch: *stretch, _pin: pin };
        let retention = Retention { room: self.room, floor: self.timeline.floor[thread as usize] };
        let lanes = self.variables.entry(step.operand).or_default();
        lanes.push(thread, step.action == Action::Write, access, retention, &mut self.locksets);
    }
}
