//! Follows a list of segments, of which a shrinker may have left out any, in a program that may have changed.
//!
//! The next thread is that of the first unfinished segment that can run. If there is none, threads take turns
//! without preemption, and those that a segment has stopped come last.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wiretap_explore::{Progress, Segment, Step};
use wiretap_history::{HandOver, Reason, ThreadId};

use crate::replay::policy::{Cause, Choice, Policy};

/// A thread with no segment that keeps others waiting for this many points may be spinning.
const SHORTEST_PATIENCE: u64 = 10_000;
const LONGEST_PATIENCE: u64 = 1 << 20;
/// A thread that spins inside the JDK passes no point, and so may never get to its segment's end.
const YIELDS_REFUSED: u32 = 100;

#[derive(Default)]
struct Course {
    /// Its unfinished segments, with their places in the list.
    segments: VecDeque<(usize, Segment)>,
    /// Whether a segment has stopped it.
    is_held: bool,
    /// Whether it last stopped for something outside the JVM, whose timing no schedule repeats.
    awaits_outside: bool,
    /// The count of hand-overs when it last ran.
    last_turn: u64,
}

#[derive(Default)]
pub struct Following {
    courses: FxHashMap<ThreadId, Course>,
    progress: Progress,
    hand_overs: u64,
    yields_refused: u32,
    /// The point at which a holder with no segment left must give way.
    patience_ends: Option<u64>,
    early_ends: usize,
}

impl Following {
    pub fn new(segments: Vec<Segment>) -> Following {
        let mut following = Following::default();
        for (place, segment) in segments.into_iter().enumerate() {
            following.early_ends += usize::from(segment.wakes_early);
            following.course(segment.thread).segments.push_back((place, segment));
        }
        following
    }

    fn course(&mut self, thread: ThreadId) -> &mut Course {
        self.courses.entry(thread).or_default()
    }

    /// Drops the segments that the holder is past, and says whether one of them stops it.
    fn advance(&mut self, here: &HandOver) -> bool {
        let Some(holder) = here.thread else { return false };
        let (step, mut is_cut) = (self.progress.of_holder(holder, here.point, here.ordinal), false);
        while let Some((_, done)) = self.course(holder).segments.pop_front_if(|(_, next)| next.until <= step)
        {
            is_cut |= done.is_cut;
            self.early_ends -= usize::from(done.wakes_early);
        }
        is_cut
    }

    /// The first segment that one of these threads can run, with its place.
    fn first_listed(&self, ready: &[ThreadId], sleepers: &[ThreadId]) -> Option<(usize, Segment)> {
        let next_of = |thread| self.courses.get(thread)?.segments.front().copied();
        let early = sleepers.iter().filter_map(next_of).filter(|(_, segment)| segment.wakes_early);
        ready.iter().filter_map(next_of).chain(early).min_by_key(|&(place, _)| place)
    }

    /// Whether the holder is stopped for a thread whose input is late, so that any other would jump the queue.
    fn is_cut_in_vain(
        &self,
        holder: ThreadId,
        step: Step,
        ready: &[ThreadId],
        sleepers: &[ThreadId],
    ) -> bool {
        let own = self.courses.get(&holder).and_then(|it| it.segments.iter().find(|(_, it)| it.until > step));
        let Some(&(own, _)) = own else { return false };
        let is_late = |(&thread, course): (&ThreadId, &Course)| {
            thread != holder && course.awaits_outside && course.segments.front().is_some_and(|it| it.0 < own)
        };
        self.first_listed(ready, sleepers).is_none_or(|(place, _)| own < place)
            && self.courses.iter().any(is_late)
    }

    fn successor(&mut self, choice: &Choice, is_fair: bool) -> Option<ThreadId> {
        self.first_listed(choice.ready, choice.sleepers).map(|(_, segment)| segment.thread).or_else(|| {
            choice.ready.iter().copied().min_by_key(|&thread| {
                let course = self.course(thread);
                (course.is_held && !is_fair, course.last_turn, thread)
            })
        })
    }
}

impl Policy for Following {
    fn choose(&mut self, choice: &Choice) -> Option<ThreadId> {
        let (here, Some(holder)) = (&choice.here, choice.here.thread) else {
            return self.successor(choice, false);
        };
        let step = self.progress.of_holder(holder, here.point, here.ordinal);
        let segments = &self.course(holder).segments;
        let is_cut = segments.iter().take_while(|(_, next)| next.until <= step).any(|(_, done)| done.is_cut);
        let is_listed = segments.back().is_some_and(|(_, last)| last.until > step);
        let is_blocked = choice.cause == Cause::Blocked;
        if is_cut && !is_blocked && self.is_cut_in_vain(holder, step, choice.ready, choice.sleepers) {
            self.advance(here);
            return None;
        }
        // A cut stays until it has been made, as a class initialiser may put it off.
        if !is_cut || is_blocked {
            self.advance(here);
        }
        if is_cut || is_blocked {
            return self.successor(choice, false);
        }
        self.yields_refused += u32::from(choice.cause == Cause::Yielded);
        let gives_way = match choice.cause {
            Cause::Yielded => !is_listed || self.yields_refused > YIELDS_REFUSED,
            _ => !is_listed && self.patience_ends.is_some_and(|end| here.point >= end),
        };
        gives_way.then(|| self.successor(choice, true))?
    }

    fn slice(&mut self, holder: ThreadId, point: u64) -> u64 {
        let passed = self.progress.of_holder(holder, point, 0).points;
        match self.course(holder).segments.iter().find(|(_, next)| next.is_cut || next.until.points >= passed)
        {
            Some((_, next)) => next.until.points.saturating_sub(passed).max(1),
            None => {
                let patience = (point / 64).clamp(SHORTEST_PATIENCE, LONGEST_PATIENCE);
                self.patience_ends.get_or_insert(point + patience).saturating_sub(point).max(1)
            }
        }
    }

    fn may_wake_early(&self) -> bool {
        self.early_ends > 0
    }

    fn note_hand_over(&mut self, entry: &HandOver) {
        let is_held = self.advance(entry) && matches!(entry.reason, Reason::Preempted | Reason::Yielded);
        self.progress.note(entry);
        (self.hand_overs, self.yields_refused, self.patience_ends) = (self.hand_overs + 1, 0, None);
        if let Some(giver) = entry.thread {
            let last_turn = self.hand_overs;
            let course = self.course(giver);
            (course.is_held, course.last_turn) = (is_held, last_turn);
            course.awaits_outside = matches!(entry.reason, Reason::InSystemCall | Reason::Stalled);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const READER: ThreadId = 1;
    const HOLDER: ThreadId = 2;
    const RIVAL: ThreadId = 3;

    #[test]
    fn late_input_does_not_reorder_the_other_threads() {
        let step = |points| Step { points, ordinal: 0 };
        let turns = [(READER, 1), (HOLDER, 1), (READER, 2), (HOLDER, 3), (RIVAL, 2)];
        let segments = turns.map(|(thread, points)| Segment {
            thread,
            until: step(points),
            is_cut: true,
            wakes_early: false,
        });
        for (reason, ready, goes_on) in [
            (Reason::InSystemCall, &[RIVAL][..], true),
            (Reason::InSystemCall, &[RIVAL, READER], false),
            (Reason::Parked, &[RIVAL], false),
        ] {
            let mut following = Following::new(segments.into());
            let (thread, next) = (Some(READER), Some(HOLDER));
            following.note_hand_over(&HandOver {
                thread,
                point: 1,
                ordinal: 0,
                reason,
                next,
                check: 0,
                micros: 0,
            });
            assert_eq!(
                following.is_cut_in_vain(HOLDER, step(1), ready, &[]),
                goes_on,
                "{reason:?}, {ready:?}"
            );
        }
    }
}
