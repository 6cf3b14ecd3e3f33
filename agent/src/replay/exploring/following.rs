//! Follows a list of segments, of which a shrinker may have left out any, in a program that may have changed.
//!
//! The next thread is that of the first unfinished segment that can run. If there is none, threads take turns
//! without preemption, and those that a segment has stopped come last.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use wiretap_explore::{Progress, Segment};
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

    fn successor(&mut self, choice: &Choice, is_fair: bool) -> Option<ThreadId> {
        let next_of = |thread| self.courses.get(thread)?.segments.front();
        let early = choice.sleepers.iter().filter_map(next_of).filter(|(_, segment)| segment.wakes_early);
        let listed = choice.ready.iter().filter_map(next_of).chain(early).min_by_key(|(place, _)| place);
        listed.map(|(_, segment)| segment.thread).or_else(|| {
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
        // A cut stays until it has been made, as a class initialiser may put it off.
        if !is_cut || choice.cause == Cause::Blocked {
            self.advance(here);
        }
        if is_cut || choice.cause == Cause::Blocked {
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
        }
    }
}
