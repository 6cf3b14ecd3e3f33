//! The provers for which a race is a conflict that one order leaves open.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::conflicts::Conflicts;
use super::tally::{Pair, Tally};
use crate::locks::Locksets;
use crate::order::{Clocks, Edges, Order};
use crate::survey::Survey;
use crate::walk::{Points, walk_while};
use crate::{Trace, Witness};

pub(super) fn search(
    trace: &dyn Trace,
    survey: &Survey,
    mut order: impl Order,
    tally: &mut Tally,
) -> Result<()> {
    let (mut conflicts, mut locksets) = (Conflicts::new(survey), Locksets::default());
    walk_while(trace, |event| {
        if survey.is_public(event.step) {
            if event.step.action.accesses() {
                order.approach(event);
                conflicts.access(event, order.clock(event.step.thread), &mut locksets, |earlier| {
                    tally.add(earlier.point(), earlier.location, event, || None);
                });
            } else if !order.respects_locks()
                && (event.step.action.acquires() || event.step.action.releases())
            {
                locksets.follow(event.step);
            }
            order.pass(event);
        }
        Ok(true)
    })
    .map(drop)
}

/// The witness of a race under schedulable happens-before is all that precedes either access.
pub(super) fn add_witnesses(trace: &dyn Trace, survey: &Survey, pairs: &mut [Pair]) -> Result<()> {
    let mut wanted = Points::default();
    let total = pairs.iter().flat_map(|pair| pair.steps).filter(|&step| wanted.insert(step)).count();
    if total == 0 {
        return Ok(());
    }
    let (mut clocks, mut stamps) = (Clocks::new(survey, Edges::Both), FxHashMap::default());
    walk_while(trace, |event| {
        if wanted.contains(event.before()) {
            stamps.insert(event.before(), clocks.clock(event.step.thread).stamp(event.before()));
        }
        if survey.is_public(event.step) {
            clocks.pass(event);
        }
        Ok(stamps.len() < total)
    })?;
    for pair in pairs {
        let mut clock = stamps[&pair.steps[0]].clock.clone();
        pair.steps.iter().for_each(|step| clock.join(&stamps[step]));
        pair.witness = Some(Witness::in_order(clock.counts().to_vec()));
    }
    Ok(())
}
