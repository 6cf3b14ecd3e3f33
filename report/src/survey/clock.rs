//! Estimates when events happened. Only hand-overs have times, so a turn's events are spread evenly over it.

/// Event indexes with their times in nanoseconds. Neither ever falls.
pub struct Clock(Vec<(u64, u64)>);

impl Default for Clock {
    fn default() -> Clock {
        Clock(vec![(0, 0)])
    }
}

impl Clock {
    /// Before the event at `index`, one turn ended and another began, at these microseconds.
    pub(super) fn jump(&mut self, index: u64, ended: u64, began: u64) {
        self.push(index, ended.saturating_mul(1000));
        self.push(index, began.saturating_mul(1000));
    }

    /// The last turn of a cut run has no end, and gets a nanosecond for each event.
    pub(super) fn stop(&mut self, index: u64, ended: Option<u64>) {
        let (last_index, last) = self.last();
        self.push(index, ended.map_or(last.saturating_add(index - last_index), |it| it.saturating_mul(1000)));
    }

    fn push(&mut self, index: u64, nanos: u64) {
        self.0.push((index, nanos.max(self.last().1)));
    }

    fn last(&self) -> (u64, u64) {
        self.0.last().copied().unwrap_or_default()
    }

    /// The time of the event at `index`.
    pub fn nanos(&self, index: u64) -> u64 {
        let next = self.0.partition_point(|&(start, _)| start <= index);
        let (Some(&(first, from)), Some(&(end, to))) = (self.0.get(next - 1), self.0.get(next)) else {
            return self.last().1;
        };
        let share = ((index - first) as f64 + 0.5) / (end - first) as f64;
        from.saturating_add(((to - from) as f64 * share) as u64).min(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_lie_within_their_turns() {
        let mut clock = Clock::default();
        clock.jump(2, 4, 100);
        clock.stop(3, Some(102));
        assert_eq!([0, 1, 2, 3].map(|index| clock.nanos(index)), [1000, 3000, 101_000, 102_000]);
    }
}
