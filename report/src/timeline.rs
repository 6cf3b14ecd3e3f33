//! Each thread's states over time, from the schedule alone.

use std::collections::BTreeMap;

use wiretap_history::{Error, HandOver, History, Reason, ThreadId};

use crate::State;

/// How many of the longest idle stretches are kept.
const MOST_GAPS: usize = 256;

/// A stretch of one thread's life, which lasts until the next starts. Times are in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u64,
    /// The count of points at its start.
    pub point: u64,
    /// The number of the hand-over that began it.
    pub hand_over: u64,
    /// The time spent in each of [`State::ALL`].
    pub time: [u64; State::ALL.len()],
    /// `None` if several spans were merged into this one.
    pub state: Option<State>,
}

impl Span {
    pub fn length(&self) -> u64 {
        self.time.iter().sum()
    }

    pub fn end(&self) -> u64 {
        self.start + self.length()
    }

    /// Its one state, or else the one in which it spent the most time when it was not running.
    pub fn main_state(&self) -> State {
        let others = State::ALL.into_iter().skip(1).max_by_key(|&state| self.time[state as usize]);
        self.state.or(others).unwrap_or(State::Running)
    }
}

#[derive(Debug, Default)]
pub struct Lane {
    pub spans: Vec<Span>,
    /// Whether the last span's time is still to be filled in.
    is_open: bool,
}

impl Lane {
    /// About when the thread was at `point`.
    pub fn time_at(&self, point: u64) -> Option<u64> {
        let next = self.spans.partition_point(|span| span.point < point).max(1);
        let (span, end) = (self.spans.get(next - 1)?, self.spans.get(next).map_or(point, |span| span.point));
        let share = point.saturating_sub(span.point) as f64 / end.saturating_sub(span.point).max(1) as f64;
        Some(span.start + (span.length() as f64 * share.min(1.0)) as u64)
    }

    fn close(&mut self, micros: u64) {
        if let (true, Some(span)) = (std::mem::take(&mut self.is_open), self.spans.last_mut()) {
            span.time[span.main_state() as usize] = micros - span.start;
        }
    }

    /// Merges neighbours that together last no longer than `grain`.
    fn coarsen(&mut self, grain: u64) {
        let open = self.spans.pop_if(|_| self.is_open);
        self.spans.dedup_by(|next, span| {
            let fits = next.end() - span.start <= grain;
            if fits {
                span.time.iter_mut().zip(next.time).for_each(|(time, more)| *time += more);
                span.state = None;
            }
            fits
        });
        self.spans.extend(open);
    }
}

#[derive(Debug, Default)]
pub struct Timeline {
    pub lanes: BTreeMap<ThreadId, Lane>,
    /// The longest stretches in which no thread ran, in order.
    pub gaps: Vec<(u64, u64)>,
    /// The time of the last hand-over.
    pub last: u64,
    /// A little later if the run was cut, so that the states in which it left its threads can be seen.
    pub end: u64,
    pub hand_overs: u64,
    /// Spans up to this long may have been merged.
    pub grain: u64,
    spans: usize,
}

impl Timeline {
    /// Follows the threads that are `shown`. Short spans are merged until there are at most `most_spans`.
    pub fn of(
        history: &History,
        shown: impl Fn(ThreadId) -> bool,
        most_spans: usize,
    ) -> Result<Timeline, Error> {
        let mut failure = None;
        let schedule =
            history.schedule().map_while(|entry| entry.map_err(|error| failure = Some(error)).ok());
        let timeline = Timeline::following(schedule, history.ending().is_none(), shown, most_spans);
        failure.map_or(Ok(timeline), Err)
    }

    fn following(
        schedule: impl Iterator<Item = HandOver>,
        is_cut: bool,
        shown: impl Fn(ThreadId) -> bool,
        most_spans: usize,
    ) -> Timeline {
        let mut timeline = Timeline::default();
        timeline.enter(0, Some(State::Running), 0);
        for HandOver { thread, point, reason, next, micros, .. } in schedule {
            // Half the range leaves room for sums, whatever a damaged history says.
            let (before, now) = (timeline.last, micros.clamp(timeline.last, u64::MAX / 2));
            timeline.last = now;
            if thread.is_none() {
                timeline.gaps.push((before, now));
            }
            let state = (!matches!(reason, Reason::Ended | Reason::Exited)).then(|| State::after(reason));
            for (thread, state) in
                [(thread, state), (next, Some(State::Running))].into_iter().filter(|_| thread != next)
            {
                if let Some(thread) = thread.filter(|&thread| shown(thread)) {
                    timeline.enter(thread, state, point);
                }
            }
            timeline.hand_overs += 1;
            if timeline.spans > 2 * most_spans.max(timeline.lanes.len() * 2) {
                timeline.coarsen(most_spans);
            }
            if timeline.gaps.len() > 2 * MOST_GAPS {
                timeline.drop_short_gaps();
            }
        }
        timeline.end = timeline.last + if is_cut { (timeline.last / 10).max(1) } else { 0 };
        timeline.lanes.values_mut().for_each(|lane| lane.close(timeline.end));
        timeline.coarsen(most_spans);
        timeline.drop_short_gaps();
        timeline
    }

    /// Puts `thread` in `state`, or ends it.
    fn enter(&mut self, thread: ThreadId, state: Option<State>, point: u64) {
        let lane = self.lanes.entry(thread).or_default();
        lane.close(self.last);
        if state.is_some() {
            let time = Default::default();
            lane.spans.push(Span { start: self.last, point, hand_over: self.hand_overs, time, state });
            lane.is_open = true;
            self.spans += 1;
        }
    }

    fn coarsen(&mut self, most_spans: usize) {
        // The grain that was reached earlier may do for the spans that have come since.
        let mut grain = self.grain.max(1);
        while self.spans > most_spans.max(self.lanes.len() * 2) {
            self.grain = grain;
            self.lanes.values_mut().for_each(|lane| lane.coarsen(grain));
            self.spans = self.lanes.values().map(|lane| lane.spans.len()).sum();
            grain = grain.saturating_mul(2);
        }
    }

    fn drop_short_gaps(&mut self) {
        self.gaps.sort_unstable_by_key(|&(start, end)| std::cmp::Reverse(end - start));
        self.gaps.truncate(MOST_GAPS);
        self.gaps.sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each turn is its length, why it ends, and who runs next.
    fn timeline(turns: &[(u64, Reason, Option<ThreadId>)], most_spans: usize) -> Timeline {
        let schedule = turns.iter().scan((Some(0), 0), |(running, micros), &(length, reason, next)| {
            *micros += length;
            let thread = std::mem::replace(running, next);
            Some(HandOver { thread, point: 0, ordinal: 0, reason, next, check: 0, micros: *micros })
        });
        Timeline::following(schedule, false, |_| true, most_spans)
    }

    #[test]
    fn a_thread_stays_in_the_state_for_which_it_stopped() {
        use {Reason::*, State::*};
        let turns = [
            (5, Contended, Some(1)),
            (1, Preempted, Some(1)),
            (1, Reason::Sleeping, None),
            (10, Resumed, Some(1)),
            (1, Ended, Some(0)),
            (2, Exited, None),
        ];
        let timeline = timeline(&turns, 100);
        let spans = |thread| {
            timeline.lanes[&thread].spans.iter().map(|it| (it.main_state(), it.length())).collect::<Vec<_>>()
        };
        assert_eq!(spans(0), [(Running, 5), (Blocked, 13), (Running, 2)]);
        assert_eq!(spans(1), [(Running, 2), (State::Sleeping, 10), (Running, 1)]);
        assert_eq!(timeline.gaps, [(7, 17)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 50, ..ProptestConfig::default() })]

        #[test]
        fn merging_keeps_each_threads_time_in_each_state(turns in vec((0..500u64, 0..8usize, 0..4u32), 0..400)) {
            let turns: Vec<_> = turns.into_iter().map(|(length, reason, next)| (length, Reason::ALL[reason], Some(next))).collect();
            let totals = |timeline: &Timeline| {
                let total = |lane: &Lane| State::ALL.map(|state| lane.spans.iter().map(|it| it.time[state as usize]).sum::<u64>());
                timeline.lanes.values().map(total).collect::<Vec<_>>()
            };
            let (exact, coarse) = (timeline(&turns, 1000), timeline(&turns, 20));
            prop_assert_eq!(totals(&exact), totals(&coarse));
            prop_assert!(coarse.spans <= 20);
            for lane in coarse.lanes.values() {
                prop_assert!(lane.spans.windows(2).all(|pair| pair[0].end() == pair[1].start));
            }
        }
    }
}
