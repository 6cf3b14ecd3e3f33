//! Findings in the words of the program: as data, as text and as SARIF.

mod finding;
mod sarif;
mod text;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;
use wiretap_findings::Frame;

pub use finding::{Deed, Finding, HeldLock, Side, Status, Subject};
pub use text::Text;

use crate::{Deadlock, Deadlocks, Races, Sighting, Step, Trace};

/// A trace that can say what its steps were in the program.
pub trait Run: Trace {
    /// Describes each of `steps`, which are accesses, acquires and blocks, with their indexes in rising order.
    fn describe(&self, steps: &[(u64, Step)]) -> Result<Vec<Description>>;
}

/// A step in the words of the program.
#[derive(Clone, Debug, Default)]
pub struct Description {
    /// The thread's name.
    pub thread: String,
    /// The location as the one-line form has it, with no spaces: `a/B.f:()V!12`.
    pub site: String,
    /// The innermost frame comes first.
    pub stack: Vec<Frame>,
    /// Where in the run it is, as the commands print and take it.
    pub position: String,
    /// The variable or the lock.
    pub operand: Operand,
}

/// A variable or a lock in the words of the program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Operand {
    /// A variable's field or array type, as `a.B.count` or `int[]`; a lock's object, as `a.B#K`.
    pub name: String,
    /// Which object or element a variable is in, unless it is static.
    pub object: Option<String>,
    /// Where that object, or the lock, was made.
    pub allocated: Option<Frame>,
}

/// What was asked for and found, in steps.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// `None` if they were not looked for.
    pub races: Option<Races>,
    /// Likewise.
    pub deadlocks: Option<Deadlocks>,
}

/// What `dataraces`, `deadlocks` and `bugs` print. It serialises as their JSON.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// `None` if they were not looked for.
    #[serde(flatten)]
    pub races: Option<RaceReport>,
    /// Likewise.
    #[serde(flatten)]
    pub deadlocks: Option<DeadlockReport>,
    /// Each reason why a bug may have been missed that the prover should find.
    pub incomplete: Vec<String>,
}

/// The races of a [`Report`].
#[derive(Clone, Debug, Serialize)]
pub struct RaceReport {
    /// One for each pair of sites.
    pub races: Vec<Finding>,
    /// How many accesses race with an earlier one.
    pub racy_events: u64,
    /// How many sites those have.
    pub racy_locations: u64,
}

/// The deadlocks of a [`Report`].
#[derive(Clone, Debug, Serialize)]
pub struct DeadlockReport {
    /// One for each cycle of threads and locks.
    pub deadlocks: Vec<Finding>,
    /// How many more cycles are neither shown to deadlock nor ruled out.
    pub undecided_cycles: usize,
}

impl Prediction {
    /// The steps of the findings that a [`Report`] has.
    pub fn sightings(&self, with_undecided: bool) -> impl Iterator<Item = &Sighting> {
        let accesses = self.races.iter().flat_map(|found| &found.races).flat_map(|race| &race.accesses);
        let deadlocks = self.deadlocks.iter().flat_map(move |found| shown(found, with_undecided).0);
        accesses.chain(deadlocks.flat_map(|deadlock| &deadlock.waiters).map(|waiter| &waiter.blocked))
    }
}

impl Report {
    /// An undecided cycle is a finding if an instance of it is confirmed, or `with_undecided`.
    pub fn new(run: &dyn Run, prediction: &Prediction, with_undecided: bool) -> Result<Report> {
        let races = prediction.races.as_ref();
        let (deadlocks, undecided_cycles) =
            prediction.deadlocks.as_ref().map(|found| shown(found, with_undecided)).unwrap_or_default();
        let descriptions = describe(run, prediction.sightings(with_undecided))?;
        Ok(Report {
            races: races.map(|found| RaceReport {
                races: found.races.iter().map(|race| Finding::of_race(race, &descriptions)).collect(),
                racy_events: found.racy_events,
                racy_locations: found.racy_locations,
            }),
            deadlocks: prediction.deadlocks.as_ref().map(|_| DeadlockReport {
                deadlocks: deadlocks
                    .iter()
                    .map(|deadlock| Finding::of_deadlock(deadlock, &descriptions))
                    .collect(),
                undecided_cycles,
            }),
            incomplete: limits_reached(prediction),
        })
    }

    /// The races, then the deadlocks.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let races = self.races.iter().flat_map(|report| &report.races);
        races.chain(self.deadlocks.iter().flat_map(|report| &report.deadlocks))
    }

    /// The findings that have the same sites, each group in the place of its first and with its surest first.
    pub fn groups(&self) -> Vec<Vec<&Finding>> {
        let (mut groups, mut numbers) = (Vec::<Vec<&Finding>>::new(), FxHashMap::default());
        for finding in self.findings() {
            let number = *numbers.entry(finding.prefixed_line()).or_insert(groups.len());
            crate::walk::entry(&mut groups, number as u32).push(finding);
        }
        groups.iter_mut().for_each(|group| group.sort_by_key(|finding| finding.status));
        groups
    }

    /// Drops the findings that `keep` refuses. The counts of racy events stay.
    pub fn retain(&mut self, keep: impl Fn(&Finding) -> bool) {
        self.races.iter_mut().for_each(|report| report.races.retain(&keep));
        self.deadlocks.iter_mut().for_each(|report| report.deadlocks.retain(&keep));
    }
}

/// The deadlocks to show, and how many cycles that leaves out.
fn shown(found: &Deadlocks, with_undecided: bool) -> (Vec<&Deadlock>, usize) {
    let cycles = found.undecided.iter().filter_map(|cycle| {
        let confirmed = cycle.instances.iter().find(|instance| instance.confirmation.is_some());
        confirmed.or(cycle.instances.first().filter(|_| with_undecided))
    });
    let shown: Vec<&Deadlock> = found.deadlocks.iter().chain(cycles).collect();
    let left_out = found.deadlocks.len() + found.undecided.len() - shown.len();
    (shown, left_out)
}

/// Each description by the index of its step.
type Descriptions = FxHashMap<u64, Description>;

fn describe<'a>(run: &dyn Run, sightings: impl Iterator<Item = &'a Sighting>) -> Result<Descriptions> {
    let with_locks = |seen: &'a Sighting| {
        seen.held.iter().map(|held| (held.index, held.step)).chain([(seen.index, seen.step)])
    };
    let mut steps: Vec<(u64, Step)> = sightings.flat_map(with_locks).collect();
    steps.sort_unstable_by_key(|&(index, _)| index);
    steps.dedup();
    let descriptions = if steps.is_empty() { Vec::new() } else { run.describe(&steps)? };
    ensure!(descriptions.len() == steps.len(), "the run lacks a step of a finding");
    Ok(steps.iter().map(|&(index, _)| index).zip(descriptions).collect())
}

fn limits_reached(Prediction { races, deadlocks }: &Prediction) -> Vec<String> {
    let abridged = races.as_ref().filter(|found| found.is_abridged).map(|found| {
        format!(
            "only {} of the racing pairs of sites are listed; --max-findings raises the limit",
            found.races.len()
        )
    });
    let reversals = races.as_ref().filter(|found| found.gave_up).map(|_| {
        "the search for races that swap critical sections ran out of time (--solve-time) or room".to_owned()
    });
    let cycles = deadlocks.as_ref().and_then(|found| found.gave_up_at).map(|threads| {
        format!(
            "not all lock cycles of {threads} or more threads were examined; --max-findings raises the limit"
        )
    });
    [abridged, reversals, cycles].into_iter().flatten().collect()
}
