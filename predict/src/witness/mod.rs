//! Schedules that show a finding, and the checks that they pass before anyone sees them.
//!
//! The checkers know nothing of clocks or closures, so a fault in a prover cannot hide in them too.

mod in_order;
mod reordered;
mod sighting;

use anyhow::{Result, ensure};
use serde::Serialize;

pub(crate) use sighting::Sightings;
pub use sighting::{Held, Sighting};

use crate::walk::{Point, walk_while};
use crate::{Thread, Trace};

/// A run that keeps each thread's order and every lock, and in which each read sees the same write.
/// After it, each thread of the finding is about to make its step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Witness {
    /// How many steps each thread makes, by its number. They run in the trace's order, but for `reordered`.
    pub counts: Vec<u32>,
    /// The last of those steps in the order in which they run, after all the others. Only `osr` has any.
    pub reordered: Vec<Turn>,
}

/// Some steps in a row by one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Turn {
    /// Who acts.
    pub thread: Thread,
    /// How many steps it makes.
    pub steps: u32,
}

impl Witness {
    pub(crate) fn in_order(counts: Vec<u32>) -> Witness {
        Witness { counts, reordered: Vec::new() }
    }
}

/// A witness, and the steps that it is to lead to.
pub(crate) struct Promise<'a> {
    pub witness: &'a Witness,
    pub steps: &'a [Point],
}

/// Fails unless every promise is kept, and looks up `wanted`. That takes one pass, unless a witness is reordered.
pub(crate) fn check<'a>(
    trace: &dyn Trace,
    promises: impl Iterator<Item = Promise<'a>>,
    wanted: impl Iterator<Item = Point>,
) -> Result<Sightings> {
    let (in_order, reordered): (Vec<_>, Vec<_>) =
        promises.partition(|promise| promise.witness.reordered.is_empty());
    for Promise { witness, steps } in in_order.iter().chain(&reordered) {
        let stops_there = steps.iter().all(|step| witness.counts[step.thread as usize] == step.count);
        ensure!(stops_there, rejection("it does not stop at its steps"));
    }
    reordered::check(trace, &reordered)?;
    let (mut checker, mut lookout) = (in_order::Checker::new(&in_order), sighting::Lookout::new(wanted));
    if !lookout.is_done() {
        walk_while(trace, |event| {
            lookout.watch(event);
            if !checker.is_done() {
                checker.check(event)?;
            }
            Ok(!(checker.is_done() && lookout.is_done()))
        })?;
    }
    ensure!(checker.is_done() && lookout.is_done(), rejection("it is longer than the trace"));
    Ok(lookout.sightings)
}

pub(crate) fn rejection(reason: &str) -> String {
    format!("a witness failed its check, which is a fault of Wiretap's: {reason}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Action::{self, *};
    use crate::Step;

    /// What the checkers say to `counts`, in the trace's order or in `turns`, as a way to the next step of thread 1.
    fn verdict(steps: &[(Thread, Action, u32)], counts: [u32; 2], turns: &[(Thread, u32)]) -> String {
        let trace: Vec<Step> = steps
            .iter()
            .map(|&(thread, action, operand)| Step { thread, action, operand, location: 0 })
            .collect();
        let reordered = turns.iter().map(|&(thread, steps)| Turn { thread, steps }).collect();
        let witness = Witness { counts: counts.into(), reordered };
        let steps = [Point { thread: 1, count: counts[1] }];
        match check(&trace, [Promise { witness: &witness, steps: &steps }].into_iter(), steps.into_iter()) {
            Ok(_) => "ok".into(),
            Err(error) => error.to_string().rsplit(": ").next().unwrap().into(),
        }
    }

    #[test]
    fn a_read_needs_its_write() {
        let steps = [(0, Write, 0), (1, Read, 0), (1, Write, 1)];
        assert_eq!(verdict(&steps, [1, 1], &[]), "ok");
        assert_eq!(verdict(&steps, [0, 1], &[]), "a step lacks one that it depends on");
        assert_eq!(verdict(&steps, [1, 1], &[(1, 1), (0, 1)]), "a read sees another write");
    }

    #[test]
    fn a_thread_needs_its_fork_and_a_join_its_thread() {
        let steps = [(0, Fork, 1), (1, Write, 0)];
        assert_eq!(verdict(&steps, [1, 0], &[]), "ok");
        assert_eq!(verdict(&steps, [0, 0], &[]), "a step lacks one that it depends on");
        let steps = [(0, Write, 0), (1, Join, 0), (1, Write, 0)];
        assert_eq!(verdict(&steps, [0, 1], &[]), "a step lacks one that it depends on");
        assert_eq!(verdict(&steps, [1, 1], &[(1, 1), (0, 1)]), "a thread is joined before its end");
    }

    #[test]
    fn only_sharers_hold_a_lock_together() {
        let steps = [(0, Acquire, 0), (0, Release, 0), (1, Acquire, 0), (1, Release, 0), (1, Write, 0)];
        assert_eq!(verdict(&steps, [1, 2], &[]), "two threads hold one lock");
        assert_eq!(verdict(&steps, [1, 2], &[(0, 1), (1, 2)]), "two threads hold one lock");
        assert_eq!(verdict(&steps, [1, 2], &[(1, 2), (0, 1)]), "ok");
        let steps = [(0, AcquireShared, 0), (0, ReleaseShared, 0), (1, AcquireShared, 0), (1, Read, 0)];
        assert_eq!(verdict(&steps, [1, 1], &[]), "ok");
    }
}
