//! A schedule in a form that still means something when parts of it are left out.
//!
//! A history counts the points of all threads together. Here each thread has its own count, which the others'
//! order hardly changes.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use wiretap_history::{HandOver, Reason, ThreadId};

use crate::Remark;

/// How far one thread has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Step {
    /// The points that it has passed.
    pub points: u64,
    /// How often it has entered the scheduler since the last of them.
    pub ordinal: u32,
}

/// One turn of one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// Whose turn it is.
    pub thread: ThreadId,
    /// Where the turn ends.
    pub until: Step,
    /// Whether the thread is stopped there. If not, it goes on until it blocks.
    pub is_cut: bool,
    /// Whether the turn begins by ending the thread's sleep early.
    pub wakes_early: bool,
}

/// Follows a schedule, to tell how far each thread has come.
#[derive(Default)]
pub struct Progress {
    stopped_at: FxHashMap<ThreadId, Step>,
    /// The run's point and ordinal at the latest hand-over.
    latest: (u64, u32),
}

impl Progress {
    /// Where a thread last stopped.
    pub fn of(&self, thread: ThreadId) -> Step {
        self.stopped_at.get(&thread).copied().unwrap_or_default()
    }

    /// Where the running thread is, when the run is at this point and ordinal.
    pub fn of_holder(&self, holder: ThreadId, point: u64, ordinal: u32) -> Step {
        let began = self.of(holder);
        match point.saturating_sub(self.latest.0) {
            0 => {
                Step { ordinal: began.ordinal.saturating_add(ordinal.saturating_sub(self.latest.1)), ..began }
            }
            passed => Step { points: began.points.saturating_add(passed), ordinal },
        }
    }

    /// Takes in the next hand-over.
    pub fn note(&mut self, entry: &HandOver) {
        if let Some(thread) = entry.thread {
            self.stopped_at.insert(thread, self.of_holder(thread, entry.point, entry.ordinal));
        }
        self.latest = (entry.point, entry.ordinal);
    }
}

impl Segment {
    /// The turns of a recorded run.
    pub fn all_of(schedule: impl IntoIterator<Item = HandOver>, remarks: &[Remark]) -> Vec<Segment> {
        let after_early_end = |remark: &Remark| match remark {
            Remark::WokeEarly(switch) => switch.hand_over.checked_add(1),
            _ => None,
        };
        let early: FxHashSet<u64> = remarks.iter().filter_map(after_early_end).collect();
        let mut progress = Progress::default();
        let ended_by = |(index, entry): (u64, HandOver)| {
            progress.note(&entry);
            entry.thread.map(|thread| Segment {
                thread,
                until: progress.of(thread),
                is_cut: matches!(entry.reason, Reason::Preempted | Reason::Yielded),
                wakes_early: early.contains(&index),
            })
        };
        (0..).zip(schedule).filter_map(ended_by).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Switch;

    #[test]
    fn each_thread_counts_only_its_own_points_and_entries() {
        let schedule = [
            (Some(0), 10, 1, Reason::Yielded),
            (Some(1), 10, 3, Reason::Sleeping),
            (Some(0), 10, 4, Reason::Parked),
            (None, 10, 4, Reason::Resumed),
            (Some(1), 17, 0, Reason::Preempted),
            (Some(0), 19, 2, Reason::Exited),
        ];
        let schedule = schedule.map(|(thread, point, ordinal, reason)| HandOver {
            thread,
            point,
            ordinal,
            reason,
            next: None,
            check: 0,
            micros: 0,
        });
        let early = Remark::WokeEarly(Switch { hand_over: 3, point: 10, thread: 1, stack: Vec::new() });
        let found: Vec<_> = Segment::all_of(schedule, &[early])
            .iter()
            .map(|found| {
                (found.thread, found.until.points, found.until.ordinal, found.is_cut, found.wakes_early)
            })
            .collect();
        let expected = [
            (0, 10, 1, true, false),
            (1, 0, 2, false, false),
            (0, 10, 2, false, false),
            (1, 7, 0, true, true),
            (0, 12, 2, false, false),
        ];
        assert_eq!(found, expected);
    }
}
