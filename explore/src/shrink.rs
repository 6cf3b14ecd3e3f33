//! Rids a failing schedule of the preemptions that do not matter, by delta debugging.
//!
//! Segments that end where their thread blocks cost the reader nothing, and stay: they keep the threads in order.

use crate::Segment;

/// Makes one segment simpler, or leaves it out. A segment that it returns as it was is not its business.
type Change = fn(Segment) -> Option<Segment>;

/// The work waits for its thread's next turn.
const DEFER: Change = |segment| (!segment.is_cut).then_some(segment);
/// The work of that next turn is done at once.
const HASTEN: Change = |segment| Some(Segment { is_cut: false, ..segment });
const LET_SLEEP: Change = |segment| Some(Segment { wakes_early: false, ..segment });

const CHANGES: [Change; 3] = [DEFER, HASTEN, LET_SLEEP];

/// Returns the simplest list that `fails` said yes to. It must hold of `segments`; `None` from it ends the search.
pub fn shrink(mut segments: Vec<Segment>, mut fails: impl FnMut(&[Segment]) -> Option<bool>) -> Vec<Segment> {
    // One change may make way for another.
    let mut fruitless = 0;
    for change in CHANGES.into_iter().cycle() {
        match apply_where_harmless(change, &mut segments, &mut fails) {
            Some(true) => fruitless = 1,
            Some(false) => fruitless += 1,
            None => break,
        }
        if fruitless == CHANGES.len() {
            return keep_one(&segments, &mut fails).unwrap_or(segments);
        }
    }
    segments
}

/// Most bugs need one preemption, even where the others can only go together.
fn keep_one(
    segments: &[Segment],
    fails: &mut impl FnMut(&[Segment]) -> Option<bool>,
) -> Option<Vec<Segment>> {
    let cuts: Vec<usize> = (0..segments.len()).filter(|&at| segments[at].is_cut).collect();
    for (&kept, change) in
        cuts.iter().filter(|_| cuts.len() > 2).flat_map(|kept| [(kept, HASTEN), (kept, DEFER)])
    {
        let changed = |(at, &segment)| if at == kept { Some(segment) } else { change(segment) };
        let simpler: Vec<_> = segments.iter().enumerate().filter_map(changed).collect();
        if fails(&simpler)? {
            return Some(simpler);
        }
    }
    None
}

/// Tries `change` on ever shorter stretches, the latest first: what follows the fault matters least. Says whether
/// any try succeeded.
fn apply_where_harmless(
    change: Change,
    segments: &mut Vec<Segment>,
    fails: &mut impl FnMut(&[Segment]) -> Option<bool>,
) -> Option<bool> {
    let (mut length, mut has_changed) = (usize::MAX, false);
    loop {
        let places: Vec<usize> =
            (0..segments.len()).filter(|&at| change(segments[at]) != Some(segments[at])).collect();
        length = length.min(places.len());
        for stretch in places.rchunks(length.max(1)) {
            let (start, end) = (stretch[0], stretch[stretch.len() - 1] + 1);
            let mut simpler = segments.clone();
            simpler.splice(start..end, segments[start..end].iter().copied().filter_map(change));
            if fails(&simpler)? {
                (*segments, has_changed) = (simpler, true);
            }
        }
        if length <= 1 {
            return Some(has_changed);
        }
        length = length.div_ceil(2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Step;

    fn segments(count: u32) -> Vec<Segment> {
        (0..count)
            .map(|thread| Segment { thread, until: Step::default(), is_cut: true, wakes_early: true })
            .collect()
    }

    #[test]
    fn exactly_what_is_needed_stays_after_few_tries() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let all = segments(random.u32(1..2000));
            let count = random.usize(0..=3);
            let mut needed = random.choose_multiple(0..all.len() as u32, count);
            needed.sort_unstable();
            let mut tries = 0;
            let least = shrink(all, |tried| {
                tries += 1;
                let has = |thread| {
                    tried.iter().any(|kept| kept.thread == thread && (kept.is_cut || thread % 2 == 0))
                };
                Some(needed.iter().copied().all(has))
            });
            let soft = |&thread| Segment {
                thread,
                until: Step::default(),
                is_cut: thread % 2 == 1,
                wakes_early: false,
            };
            assert_eq!(least, needed.iter().map(soft).collect::<Vec<_>>());
            assert!(tries <= 1 + 32 * needed.len(), "{tries} tries for {needed:?}");
        }
    }

    #[test]
    fn giving_up_keeps_the_last_that_failed() {
        let mut answers = [Some(false), Some(true), None].into_iter();
        assert_eq!(shrink(segments(8), |_| answers.next().flatten()), segments(4));
    }
}
