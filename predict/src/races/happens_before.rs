//! The provers for which a race is a conflict that one order leaves open.

use anyhow::Result;

use super::conflicts::{Conflicts, Record};
use super::tally::Tally;
use crate::locks::Locksets;
use crate::order::{Clock, Clocks, Edges, Order, WeakCausalOrder};
use crate::survey::Survey;
use crate::walk::{Event, Filter};
use crate::{Trace, Witness};

pub(super) fn lockset(trace: &dyn Trace, survey: &Survey, tally: &mut Tally) -> Result<()> {
    search::<()>(trace, survey, survey.unguarded(), Clocks::new(survey, Edges::None), tally)
}

pub(super) fn plain(trace: &dyn Trace, survey: &Survey, tally: &mut Tally) -> Result<()> {
    search::<()>(trace, survey, survey.unguarded(), Clocks::new(survey, Edges::Locks), tally)
}

pub(super) fn schedulable(trace: &dyn Trace, survey: &Survey, tally: &mut Tally) -> Result<()> {
    search::<Clock>(trace, survey, survey.unguarded(), Clocks::new(survey, Edges::Both), tally)
}

pub(super) fn weak_causal(trace: &dyn Trace, survey: &Survey, tally: &mut Tally) -> Result<()> {
    search::<()>(trace, survey, survey.shared(), WeakCausalOrder::new(survey), tally)
}

/// What a prover keeps with an access, to make a witness of.
trait Evidence: Sized {
    fn of(clock: &Clock) -> Self;
    fn witness(earlier: &Record<Self>, later: Event, clock: &Clock) -> Option<Witness>;
}

impl Evidence for () {
    fn of(_: &Clock) {}

    fn witness(_: &Record<()>, _: Event, _: &Clock) -> Option<Witness> {
        None
    }
}

/// Under schedulable happens-before, the witness is all that precedes either access.
impl Evidence for Clock {
    fn of(clock: &Clock) -> Clock {
        clock.clone()
    }

    fn witness(earlier: &Record<Clock>, later: Event, clock: &Clock) -> Option<Witness> {
        let mut past = clock.clone();
        past.join(&earlier.evidence.stamp(earlier.point()));
        past.join(&clock.stamp(later.before()));
        Some(Witness::in_order(past.counts().to_vec()))
    }
}

fn search<E: Evidence>(
    trace: &dyn Trace,
    survey: &Survey,
    filter: Filter,
    mut order: impl Order,
    tally: &mut Tally,
) -> Result<()> {
    let (mut conflicts, mut locksets) = (Conflicts::<E>::new(survey), Locksets::default());
    filter.walk_while(trace, |event @ Event { step, .. }| {
        if step.action.accesses() {
            order.approach(event);
            let clock = order.clock(step.thread);
            conflicts.access(event, clock, &mut locksets, E::of, |earlier| {
                tally.add(earlier.point(), earlier.location, event, || E::witness(earlier, event, clock));
            });
        } else if !order.respects_locks() && (step.action.acquires() || step.action.releases()) {
            locksets.follow(step);
        }
        order.pass(event);
        Ok(true)
    })
}
