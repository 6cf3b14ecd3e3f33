//! Monitors and threads.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::select;
use wiretap_history::Kind::{self, *};
use wiretap_history::Threads::{self, Parallel, Serial};
use wiretap_history::{ObjectId, ThreadId};
use wiretap_tools::consistency::Fault::{self, *};

use crate::program::{Program, Run, bare, seeded};

/// A thread, what it does, the monitor, and the event's value.
type Step = (ThreadId, Kind, ObjectId, u64);

fn faults(threads: Threads, steps: &[Step]) -> Vec<Fault> {
    let program = Program::new();
    let run = Run::from_iter(steps.iter().map(|&(thread, kind, object, value)| match kind {
        Acquire | Release => (thread, program.at(kind, "monitor", object, value)),
        _ => (thread, bare(kind, object, value)),
    }));
    let report = program.check(threads, &run, 100);
    assert_eq!(report, program.check(threads, &run, 1));
    report.first_violations.into_iter().map(|violation| violation.fault).collect()
}

#[test]
fn waiting_gives_up_every_level_and_waking_restores_them() {
    let mut steps = vec![(0, Acquire, 5, 0), (0, Acquire, 5, 0), (0, Wait, 5, 0)];
    steps.extend([(1, Acquire, 5, 0), (1, Notify, 5, 0), (1, Release, 5, 0)]);
    steps.extend([(0, Wake, 5, 0), (0, Release, 5, 0)]);
    assert_eq!(faults(Serial, &steps), []);
    steps.push((1, Acquire, 5, 0));
    assert_eq!(faults(Serial, &steps), [OwnedByAnother { owner: 0 }]);
}

#[test]
fn untraced_code_may_have_entered_the_monitor() {
    assert_eq!(
        faults(Serial, &[(0, Wait, 5, 0), (1, NotifyAll, 5, 0), (0, Wake, 5, 0), (1, Acquire, 5, 0)]),
        []
    );
}

#[test]
fn each_planted_fault_is_reported_once() {
    let cases: [(&[Step], Fault); 9] = [
        (&[(0, Release, 5, 0)], NotHeld),
        (&[(0, Acquire, 5, 0), (1, Release, 5, 0), (0, Release, 5, 0)], NotHeld),
        (
            &[(0, Acquire, 5, 0), (0, Acquire, 6, 0), (0, Release, 5, 0), (0, Release, 6, 0)],
            NotInnermost { innermost: 6 },
        ),
        (
            &[(0, Acquire, 5, 0), (1, Acquire, 5, 0), (1, Release, 5, 0), (0, Release, 5, 0)],
            OwnedByAnother { owner: 0 },
        ),
        (&[(0, Wake, 5, 0)], NotWaiting),
        (&[(0, Acquire, 5, 0), (0, End, 0, 0), (1, Acquire, 5, 0)], EndsHolding { monitor: 5 }),
        (&[(0, End, 0, 0), (0, Point, 0, 0), (0, Begin, 0, 0)], AfterEnd),
        (&[(1, Begin, 0, 0), (0, Fork, 0, 1)], ForkAfterBegin { other: 1 }),
        (
            &[(0, Fork, 0, 1), (1, Begin, 0, 0), (0, Join, 0, 1), (1, End, 0, 0), (0, Join, 0, 1)],
            JoinBeforeEnd { other: 1 },
        ),
    ];
    for (steps, fault) in cases {
        assert_eq!(faults(Serial, steps), [fault]);
    }
}

#[test]
fn parallel_threads_are_checked_each_by_itself() {
    let mut steps =
        vec![(1, Begin, 0, 0), (1, Acquire, 5, 9), (0, Fork, 0, 1), (0, Acquire, 5, 3), (0, Join, 0, 1)];
    assert_eq!(faults(Parallel, &steps), []);
    steps.extend([(0, Wait, 5, 0), (0, Wake, 5, 3), (1, Release, 6, 0), (1, End, 0, 0)]);
    let expected = [OrderDoesNotRise { previous: 3, order: 3 }, NotHeld, EndsHolding { monitor: 5 }];
    assert_eq!(faults(Parallel, &steps), expected);
}

/// The rules, with no table of owners: a thread owns what is on its stack unless it waits on it.
#[derive(Default)]
struct Model {
    stacks: HashMap<ThreadId, Vec<ObjectId>>,
    waiting: HashMap<ThreadId, ObjectId>,
}

impl Model {
    /// Takes the step if it is legal.
    fn try_step(&mut self, (thread, kind, monitor, _): Step) -> bool {
        let taken = self.stacks.iter().any(|(other, stack)| {
            *other != thread && stack.contains(&monitor) && self.waiting.get(other) != Some(&monitor)
        });
        let stack = self.stacks.entry(thread).or_default();
        match kind {
            Release => return stack.pop_if(|innermost| *innermost == monitor).is_some(),
            _ if taken => return false,
            Acquire => stack.push(monitor),
            Wait => self.waiting.extend([(thread, monitor)]),
            Wake => return self.waiting.remove(&thread).is_some(),
            _ => {}
        }
        true
    }
}

/// Most wishes to release are illegal, so they are made more often.
const WISHES: [Kind; 7] = [Acquire, Release, Release, Release, Wait, Wake, Notify];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn exactly_the_steps_that_the_model_forbids_are_faults(
        wishes in prop::collection::vec((0..3u32, select(&WISHES[..]), 1..4u64), 0..200),
    ) {
        let (mut model, mut steps, mut planted) = (Model::default(), Vec::new(), Vec::new());
        for (thread, kind, monitor) in wishes {
            let step = match model.waiting.get(&thread) {
                Some(&awaited) => (thread, Wake, awaited, 0),
                None => (thread, kind, monitor, 0),
            };
            if model.try_step(step) {
                steps.push(step);
            } else {
                planted = [&steps[..], &[step]].concat();
            }
        }
        prop_assert_eq!(faults(Serial, &steps), []);
        prop_assert_eq!(faults(Serial, &planted).len(), usize::from(!planted.is_empty()));
    }
}
