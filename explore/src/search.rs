//! Which schedule each run of a search tries. That follows from the seed and the run's number alone, once the
//! program has been surveyed, so the number of jobs changes nothing.

use fastrand::Rng;
use wiretap_history::PointScope;

use crate::{Extent, Frame, Guide, Segment, Stop, Strategy, Survey};

/// After a known failure's own schedule, this many runs stay close to it.
const RUNS_NEAR_KNOWN: u32 = 24;
/// Later, one run in so many is aimed, if there is anything to aim at.
const RUNS_PER_AIMED: u32 = 6;

/// All that decides one run's schedule.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The agent's seed.
    pub seed: u64,
    /// Where threads can be preempted.
    pub points: PointScope,
    /// How they are.
    pub guide: Guide,
}

impl Trial {
    /// The same run, but for its schedule.
    pub fn following(&self, segments: Vec<Segment>) -> Trial {
        Trial { guide: Guide::new(Strategy::Follow(segments), self.guide.extent), ..*self }
    }
}

/// A failure from before, which a fix is meant to have cured.
#[derive(Clone, Debug)]
pub struct Known {
    /// Its history's seed.
    pub seed: u64,
    /// Its history's points.
    pub points: PointScope,
    /// Its schedule.
    pub segments: Vec<Segment>,
    /// Where its threads were preempted, if its history says.
    pub preempted_in: Vec<Frame>,
}

/// The plan of a search.
#[derive(Clone, Debug)]
pub struct Search {
    seed: u64,
    known: Option<Known>,
    extent: Extent,
    stops: Vec<Stop>,
    ends_sleeps_early: bool,
    /// Sets of places at which to hold threads back.
    aims: Vec<Vec<Frame>>,
}

impl Search {
    /// A search that tries what is `known` first.
    pub fn new(seed: u64, known: Option<Known>, ends_sleeps_early: bool) -> Search {
        let mut search = Search {
            seed,
            known,
            extent: Extent::NONE,
            stops: Vec::new(),
            ends_sleeps_early,
            aims: Vec::new(),
        };
        if let Some(known) = &mut search.known {
            known.segments.iter_mut().for_each(|segment| segment.wakes_early &= ends_sleeps_early);
            // A fix moves lines.
            known.preempted_in.iter_mut().for_each(|frame| frame.line = None);
            search.aims.extend(Some(known.preempted_in.clone()).filter(|methods| !methods.is_empty()));
        }
        search
    }

    /// The run that surveys the program. Later ones need to be told what it found.
    pub fn surveying_run(&self) -> u32 {
        1 + u32::from(self.known.is_some())
    }

    /// Takes in what that run found in one of its JVMs.
    pub fn learn(&mut self, survey: &Survey) {
        self.extent = self.extent.covering(survey.extent);
        self.stops.extend(&survey.stops);
        self.stops.sort_unstable_by_key(|stop| (stop.site, stop.thread, stop.visit, stop.moment));
        self.stops.dedup_by_key(|stop| stop.site);
        Rng::with_seed(self.seed).shuffle(&mut self.stops);
        // A new instruction promises more than new callers of an old one.
        self.stops.sort_by_key(|stop| stop.namesakes);
    }

    /// Has a share of the later runs hold threads back at these places, such as the two of a predicted race.
    pub fn aim_at(&mut self, places: Vec<Frame>) {
        if !places.is_empty() && !self.aims.contains(&places) {
            self.aims.push(places);
        }
    }

    /// How many sets of places it aims at.
    pub fn aims(&self) -> usize {
        self.aims.len()
    }

    /// The run of this number, counted from 1.
    pub fn trial(&self, run: u32) -> Trial {
        let mut random =
            Rng::with_seed(Rng::with_seed(self.seed).u64(..).wrapping_add(u64::from(run) << 32)).fork();
        let is_near_known = run <= self.surveying_run() + RUNS_NEAR_KNOWN && self.known.is_some();
        let strategy = match &self.known {
            Some(known) if run == 1 => return self.repeating(known, known.segments.clone()),
            _ if run == self.surveying_run() => Strategy::Survey,
            Some(known) if is_near_known && (run.is_multiple_of(2) || self.aims.is_empty()) => {
                return self.repeating(known, shifted(&known.segments, &mut random));
            }
            _ if !self.aims.is_empty() && (is_near_known || run % RUNS_PER_AIMED == 1) => {
                Strategy::Aimed(self.aims[(run / RUNS_PER_AIMED) as usize % self.aims.len()].clone())
            }
            _ if run.is_multiple_of(2) && !self.stops.is_empty() => self.sweep(run / 2 - 1, &mut random),
            _ => self.blind_strategy(run, &mut random),
        };
        let Extent { sleeps, .. } = self.extent;
        let early_sleep =
            (self.ends_sleeps_early && sleeps > 0 && random.bool()).then(|| random.u64(..sleeps));
        let guide = Guide { early_sleep, ..Guide::new(strategy, self.extent) };
        Trial { seed: random.u32(..).into(), points: PointScope::Collections, guide }
    }

    fn repeating(&self, known: &Known, segments: Vec<Segment>) -> Trial {
        Trial {
            seed: known.seed,
            points: known.points,
            guide: Guide::new(Strategy::Follow(segments), self.extent),
        }
    }

    /// Tries each stop once before any twice. Chance would need several times the runs to be as sure of a bug.
    fn sweep(&self, turn: u32, random: &mut Rng) -> Strategy {
        let (round, stop) = (turn as usize / self.stops.len(), self.stops[turn as usize % self.stops.len()]);
        let visit = if round == 0 { 1 } else { random.u32(1..=stop.visit.max(1)) };
        Strategy::Sweep {
            stop: Stop { visit, ..stop },
            favours: round.is_multiple_of(2),
            mingles: round > 0 && random.bool(),
        }
    }

    /// No strategy is best for every bug, so they take turns.
    fn blind_strategy(&self, run: u32, random: &mut Rng) -> Strategy {
        match run / 2 % 5 {
            1 | 3 => Strategy::Steps,
            2 => Strategy::Sites,
            4 => Strategy::Pct(random.u32(0..=3)),
            _ => Strategy::Random(1 << random.u32(0..=self.extent.steps.max(1).ilog2().saturating_sub(2))),
        }
    }
}

/// The same schedule with some preemptions a few points earlier or later, as a change of the code may need.
fn shifted(segments: &[Segment], random: &mut Rng) -> Vec<Segment> {
    let reach = 1 << random.u32(0..5);
    let shift = |mut segment: Segment| {
        if segment.is_cut && random.u8(..4) > 0 {
            segment.until.points = segment.until.points.saturating_add_signed(random.i64(-reach..=reach));
        }
        segment
    };
    segments.iter().copied().map(shift).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Step;

    const EXTENT: Extent = Extent { points: 300, steps: 300, sleeps: 3, ..Extent::NONE };

    fn trials(mut search: Search) -> Vec<Trial> {
        let stops = (0..20).map(|site| Stop { site, namesakes: 0, thread: 1, visit: 5, moment: 0 }).collect();
        search.learn(&Survey { extent: EXTENT, stops });
        (1..=64).map(|run| search.trial(run)).collect()
    }

    #[test]
    fn a_seed_repeats_a_search_and_no_two_runs_are_alike() {
        let [first, again, other] = [7, 7, 8].map(|seed| trials(Search::new(seed, None, true)));
        assert_eq!(first, again);
        let mut seeds: Vec<_> = first.iter().chain(&other).map(|trial| trial.seed).collect();
        seeds.sort_unstable();
        seeds.dedup();
        assert_eq!(seeds.len(), 128);
    }

    #[test]
    fn every_stop_is_tried_before_any_is_tried_again() {
        let site = |trial: Trial| match trial.guide.strategy {
            Strategy::Sweep { stop, .. } => Some((stop.site, stop.visit)),
            _ => None,
        };
        let mut tried: Vec<_> =
            trials(Search::new(3, None, true)).into_iter().filter_map(site).take(20).collect();
        tried.sort_unstable();
        assert_eq!(tried, (0..20).map(|site| (site, 1)).collect::<Vec<_>>());
    }

    #[test]
    fn sleeps_end_early_unless_they_are_trusted() {
        let has_early = |allowed| {
            trials(Search::new(1, None, allowed)).iter().any(|trial| trial.guide.early_sleep.is_some())
        };
        assert!(has_early(true) && !has_early(false));
    }

    #[test]
    fn a_known_failure_comes_first_and_its_methods_are_aimed_at() {
        let segment =
            Segment { thread: 1, until: Step { points: 9, ordinal: 0 }, is_cut: true, wakes_early: false };
        let frame = |line| Frame::new("A", "f", Some("A.java"), line);
        let known = Known {
            seed: 5,
            points: PointScope::Default,
            segments: vec![segment],
            preempted_in: vec![frame(Some(3))],
        };
        let trials = trials(Search::new(1, Some(known), true));
        let first = &trials[0];
        assert_eq!((first.seed, first.points), (5, PointScope::Default));
        assert_eq!(first.guide.strategy, Strategy::Follow(vec![segment]));
        assert_eq!(trials[2].guide.strategy, Strategy::Aimed(vec![frame(None)]));
    }
}
