//! Predicts data races.

mod conflicts;
mod happens_before;
mod reversal;
mod suspects;
mod sync_preserving;
mod tally;
mod tracks;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::suspects::Suspects;
use self::tally::Tally;

use crate::survey::Survey;
use crate::witness::{self, Promise};
use crate::{Sighting, Trace, Witness};

/// A way to find races.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Prover {
    /// Conflicts that no common lock, fork, join or quiet read rules out. Many are no races.
    Lockset,
    /// Happens-before. Only its first race is sure, and it gives no witnesses.
    Hb,
    /// Schedulable happens-before.
    Shb,
    /// Weak causal precedence. It gives no witnesses.
    Wcp,
    /// Every race that needs no two critical sections swapped.
    #[default]
    SyncP,
    /// Those, and the optimistic sync-reversal races.
    Osr,
}

/// The limits of a search.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many pairs of locations are listed. Past this, as many again are, each on a variable with none yet.
    pub races: usize,
    /// How many cycles of threads and locks are examined, the shortest first.
    pub cycles: usize,
    /// How long `osr` looks for reversals.
    pub reversal_time: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { races: 10_000, cycles: 10_000, reversal_time: Some(Duration::from_secs(60)) }
    }
}

/// Two accesses of one variable that can run side by side. It stands for all races of its two locations.
#[derive(Clone, Debug)]
pub struct Race {
    /// The variable.
    pub variable: u32,
    /// The accesses, in the trace's order.
    pub accesses: [Sighting; 2],
    /// `None` from a prover that is not sound.
    pub witness: Option<Witness>,
    /// A history in which it happens, once someone has made one.
    pub confirmation: Option<PathBuf>,
}

/// The races of a trace.
#[derive(Clone, Debug, Default)]
pub struct Races {
    /// One for each pair of locations, in the order of their later accesses.
    pub races: Vec<Race>,
    /// How many accesses race with an earlier one.
    pub racy_events: u64,
    /// How many locations those have.
    pub racy_locations: u64,
    /// Whether there are more pairs of locations than [`Limits::races`] allows. The counts are still whole.
    pub is_abridged: bool,
    /// Whether `osr` ran out of time or room. All the sync-preserving races are still there.
    pub gave_up: bool,
}

/// Finds the races of `trace`, and checks their witnesses.
pub fn races(trace: &dyn Trace, prover: Prover, limits: Limits) -> Result<Races> {
    let survey = &Survey::of(trace)?;
    let mut tally = Tally::new(limits.races);
    let mut gave_up = false;
    match prover {
        Prover::Lockset => happens_before::lockset(trace, survey, &mut tally)?,
        Prover::Hb => happens_before::plain(trace, survey, &mut tally)?,
        Prover::Wcp => happens_before::weak_causal(trace, survey, &mut tally)?,
        Prover::Shb => happens_before::schedulable(trace, survey, &mut tally)?,
        Prover::SyncP | Prover::Osr => {
            let suspects = Suspects::of(trace, survey)?;
            sync_preserving::search(trace, survey, &suspects, &mut tally)?;
            if prover == Prover::Osr {
                let deadline = limits.reversal_time.and_then(|time| Instant::now().checked_add(time));
                gave_up = !reversal::search(trace, survey, &suspects, deadline, &mut tally)?;
            }
        }
    }
    Ok(Races {
        racy_events: tally.racy_events,
        racy_locations: tally.racy_locations.len() as u64,
        is_abridged: tally.is_abridged,
        gave_up,
        races: checked(trace, tally.pairs)?,
    })
}

fn checked(trace: &dyn Trace, pairs: Vec<tally::Pair>) -> Result<Vec<Race>> {
    let promises =
        pairs.iter().filter_map(|pair| Some(Promise { witness: pair.witness.as_ref()?, steps: &pair.steps }));
    let sightings = witness::check(trace, promises, pairs.iter().flat_map(|pair| pair.steps))?;
    let race = |pair: tally::Pair| {
        let accesses = pair.steps.map(|step| sightings[&step].clone());
        let [one, other] = [accesses[0].step, accesses[1].step];
        let conflict = one.operand == other.operand
            && one.thread != other.thread
            && (one.action.can_race() && other.action.can_race())
            && (one.action.writes() || other.action.writes());
        ensure!(conflict, witness::rejection("its steps do not conflict"));
        Ok(Race { variable: one.operand, accesses, witness: pair.witness, confirmation: None })
    };
    let mut races = pairs.into_iter().map(race).collect::<Result<Vec<Race>>>()?;
    races.sort_by_key(|race| (race.accesses[1].index, race.accesses[0].index));
    Ok(races)
}
