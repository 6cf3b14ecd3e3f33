//! How many points pass between two choices.
//!
//! A choice at every point would make a long run take hours. So choices are that dense only around one moment of
//! the run, its *focus*, and thin out with the distance from it.

use fastrand::Rng;

/// Slices grow by a point for each so many points of distance.
const DENSE_POINTS: u64 = 4096;
const LONGEST_SLICE: u64 = 1 << 20;

pub struct Stride {
    focus: u64,
    /// The points passed while another thread could have run.
    contested: u64,
    /// The run's count of points at the start of the current slice, and that slice's length.
    slice: (u64, u64),
}

impl Stride {
    /// `expected` is the count of contested points in an earlier run.
    pub fn new(expected: u64, random: &mut Rng) -> Stride {
        Stride::around(if expected <= DENSE_POINTS { 0 } else { random.u64(..expected) })
    }

    pub fn around(focus: u64) -> Stride {
        Stride { focus, contested: 0, slice: (0, 0) }
    }

    pub fn contested(&self) -> u64 {
        self.contested
    }

    pub fn end_slice(&mut self, point: u64) {
        let (start, length) = std::mem::take(&mut self.slice);
        self.contested += point.saturating_sub(start).min(length);
    }

    pub fn begin_slice(&mut self, point: u64, random: &mut Rng) -> u64 {
        self.end_slice(point);
        let longest = (1 + self.contested.abs_diff(self.focus) / DENSE_POINTS).min(LONGEST_SLICE);
        self.slice = (point, if longest == 1 { 1 } else { random.u64(1..=longest) });
        self.slice.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slices_in(points: u64) -> Vec<u64> {
        let mut random = Rng::with_seed(1);
        let (mut stride, mut point, mut slices) = (Stride::new(points, &mut random), 0, Vec::new());
        while point < points {
            slices.push(stride.begin_slice(point, &mut random));
            point += slices[slices.len() - 1];
        }
        slices
    }

    #[test]
    fn a_short_run_has_a_choice_at_every_point() {
        assert_eq!(slices_in(DENSE_POINTS), [1; DENSE_POINTS as usize]);
    }

    #[test]
    fn a_long_run_has_few_choices_and_a_dense_stretch() {
        let slices = slices_in(1_000_000_000);
        assert!(slices.len() < 200_000, "{}", slices.len());
        assert!(slices.split(|&slice| slice > 1).any(|dense| dense.len() >= DENSE_POINTS as usize));
    }
}
