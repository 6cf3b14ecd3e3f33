//! Decides whether a ring of requests has a sync-preserving deadlock.
//!
//! Take the first step of each request, and close what precedes them. If none is in the closure, that is the
//! witness. One that is in it would be with any later choice of the others, so it gives way to its next.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::cycles::Rings;
use super::requests::{Classifier, Kind, Request, Requests};
use crate::order::{Clocks, Edges, Ideal, Order, Timeline};
use crate::survey::Survey;
use crate::walk::{Point, Points};
use crate::{Trace, Witness};

/// How many choices of steps an undecided cycle gives.
const MOST_INSTANCES: usize = 4;
/// How many steps pass between two rounds of the trials, for each trial that is left.
const STEPS_PER_TRIAL: u32 = if cfg!(test) { 1 } else { 256 };

/// What became of a cycle.
#[derive(Default)]
pub(super) struct Outcome {
    /// The deadlock's steps, or else those of some attempts.
    pub instances: Vec<Vec<Point>>,
    pub witness: Option<Witness>,
}

impl Outcome {
    fn note_attempt(&mut self, steps: Vec<Point>) {
        if self.witness.is_none() && self.instances.len() < MOST_INSTANCES && !self.instances.contains(&steps)
        {
            self.instances.push(steps);
        }
    }
}

/// The search for a deadlock in one ring.
struct Trial<'a> {
    cycle: usize,
    ring: Vec<&'a Request>,
    /// Every deadlock that is still possible needs these steps.
    ideal: Ideal,
}

/// The counts before the steps of each request that a trial may still choose.
type Steps = FxHashMap<Kind, VecDeque<u32>>;

pub(super) fn decide(trace: &dyn Trace, requests: &Requests, cycles: &[Rings]) -> Result<Vec<Outcome>> {
    if cycles.is_empty() {
        return Ok(Vec::new());
    }
    let survey = Survey::of(trace)?;
    let sources = sources(trace, &survey)?;
    let mut outcomes: Vec<Outcome> = cycles.iter().map(|_| Outcome::default()).collect();
    let mut trials = Vec::new();
    for (cycle, rings) in cycles.iter().enumerate() {
        let rings = rings.iter().map(|ring| ring.iter().map(|&number| &requests.all[number]).collect());
        trials.extend(rings.map(|ring| Trial { cycle, ring, ideal: Ideal::empty(survey.threads) }));
    }
    trials.iter().for_each(|trial| outcomes[trial.cycle].note_attempt(trial.steps(|request| request.first)));
    let mut steps: Steps =
        trials.iter().flat_map(|trial| &trial.ring).map(|request| (request.kind, VecDeque::new())).collect();
    let (mut timeline, mut classifier) = (Timeline::new(&survey, &sources), Classifier::default());
    let mut next_round = 0;
    survey.shared_and_locks().walk_while(trace, |event| {
        if let Some(counts) = classifier.follow(event)?.and_then(|kind| steps.get_mut(&kind)) {
            counts.push_back(event.count);
            timeline.pin(event.before());
        }
        timeline.pass(event);
        if event.time >= next_round {
            trials.retain_mut(|trial| trial.advance(&timeline, &steps, &mut outcomes[trial.cycle]));
            forget(&trials, &mut timeline, &mut steps);
            next_round = event.time.saturating_add(STEPS_PER_TRIAL.saturating_mul(trials.len() as u32));
        }
        Ok(!trials.is_empty())
    })?;
    trials.iter_mut().for_each(|trial| _ = trial.advance(&timeline, &steps, &mut outcomes[trial.cycle]));
    Ok(outcomes)
}

fn sources(trace: &dyn Trace, survey: &Survey) -> Result<Points> {
    let mut clocks = Clocks::new(survey, Edges::Reads);
    survey.shared().walk_while(trace, |event| {
        clocks.pass(event);
        Ok(true)
    })?;
    Ok(clocks.sources)
}

/// Drops what no trial can need.
fn forget(trials: &[Trial], timeline: &mut Timeline, steps: &mut Steps) {
    timeline.floor.fill(u32::MAX);
    let mut floors = FxHashMap::<Kind, u32>::default();
    for Trial { ring, ideal, .. } in trials {
        timeline.floor.iter_mut().zip(&ideal.counts).for_each(|(floor, &count)| *floor = count.min(*floor));
        for request in ring {
            let floor = floors.entry(request.kind).or_insert(u32::MAX);
            *floor = ideal.counts[request.kind.thread as usize].min(*floor);
        }
    }
    steps.retain(|kind, counts| {
        floors
            .get(kind)
            .map(|&floor| counts.drain(..counts.partition_point(|&count| count < floor)))
            .is_some()
    });
}

impl Trial<'_> {
    fn steps(&self, count: impl Fn(&Request) -> u32) -> Vec<Point> {
        self.ring.iter().map(|request| Point { thread: request.kind.thread, count: count(request) }).collect()
    }

    /// Goes as far as the steps so far allow. Returns whether it waits for more.
    fn advance(&mut self, timeline: &Timeline, steps: &Steps, outcome: &mut Outcome) -> bool {
        while outcome.witness.is_none() {
            if self.steps(|request| request.last).iter().any(|&last| self.ideal.has_step(last)) {
                outcome.note_attempt(self.steps(|request| request.last));
                return false;
            }
            let next = |request: &&Request| {
                let (thread, counts) = (request.kind.thread, &steps[&request.kind]);
                let passed = counts.partition_point(|&count| count < self.ideal.counts[thread as usize]);
                Some(Point { thread, count: *counts.get(passed)? })
            };
            let Some(chosen) = self.ring.iter().map(next).collect::<Option<Vec<Point>>>() else {
                return true;
            };
            chosen.iter().for_each(|&step| self.ideal.reach(timeline, step));
            if self.ideal.close_until(timeline, |ideal| chosen.iter().any(|&step| ideal.has_step(step))) {
                *outcome = Outcome {
                    instances: vec![chosen],
                    witness: Some(Witness::in_order(self.ideal.counts.clone())),
                };
            } else if outcome.instances.len() + 1 < MOST_INSTANCES {
                outcome.note_attempt(chosen);
            }
        }
        false
    }
}
