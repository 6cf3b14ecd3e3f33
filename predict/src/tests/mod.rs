//! Compares the provers with brute force, on short random traces.

mod machine;

use std::collections::BTreeSet;
use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::machine::{Ring, conflict, explore, is_structural, last_write};
use crate::Action::{self, *};
use crate::formats::{RapidFormat, RapidRun};
use crate::locks::Claim;
use crate::{Deadlock, Limits, Prover, Step, Thread, deadlocks, races};

const WITH_RACES: &[Action] = &[
    Read,
    Read,
    Read,
    Write,
    Write,
    Write,
    QuietRead,
    QuietWrite,
    Update,
    Acquire,
    Acquire,
    Acquire,
    Acquire,
    TryAcquire,
    AcquireShared,
    TryAcquireShared,
    Release,
    Release,
    Release,
    Release,
    Release,
    Release,
    Fork,
    Join,
];
/// No thread ends early, and most accesses are in critical sections.
const WITH_LONG_LIVES: &[Action] = &[
    Read,
    Write,
    QuietRead,
    Update,
    Acquire,
    Acquire,
    Acquire,
    AcquireShared,
    Release,
    Release,
    Release,
    Fork,
];
const WITH_DEADLOCKS: &[Action] = &[
    Read,
    Write,
    Acquire,
    Acquire,
    Acquire,
    Acquire,
    Acquire,
    Acquire,
    Acquire,
    Acquire,
    TryAcquire,
    AcquireShared,
    Release,
    Release,
    Release,
    Release,
    Release,
    Release,
    Release,
    Fork,
    Join,
    Block,
];

const LOOSE: &[&str] = &["r", "w", "acq", "acq", "rel", "req", "wait", "fork", "join"];

/// Traces in which threads take turns of a few steps, and skip the steps that they cannot make.
fn traces(actions: &'static [Action]) -> impl Strategy<Value = Vec<Step>> {
    traces_of(actions, 2..9, 32)
}

fn traces_of(
    actions: &'static [Action],
    turns: Range<usize>,
    most_steps: usize,
) -> impl Strategy<Value = Vec<Step>> {
    let step = (prop::sample::select(actions), 0..12u32, 0..3u32);
    let turns = prop::collection::vec((0..4u32, prop::collection::vec(step, 1..10)), turns);
    (turns, 1..4u32).prop_map(move |(turns, width)| {
        let (mut trace, mut held) = (Vec::<Step>::new(), Vec::<(Thread, Claim)>::new());
        for (thread, steps) in turns {
            for (action, number, location) in steps {
                let operand = match action {
                    Fork | Join => number % 4,
                    _ if action.accesses() => number % width,
                    _ => number % (width + 1),
                };
                trace.extend(admit(Step { thread, action, operand, location }, &trace, &mut held));
            }
        }
        trace.truncate(most_steps);
        trace
    })
}

fn admit(step: Step, trace: &[Step], held: &mut Vec<(Thread, Claim)>) -> Option<Step> {
    let Step { thread, operand, .. } = step;
    let ends = |other: &Step| {
        other.action == Join && other.operand == thread || other.action == Block && other.thread == thread
    };
    if trace.iter().any(ends) {
        return None;
    }
    let names = |other: &Step| {
        other.thread == operand || matches!(other.action, Fork | Join) && other.operand == operand
    };
    match step.action {
        Fork => (operand != thread && !trace.iter().any(names)).then_some(step),
        Join => (operand != thread).then_some(step),
        Release => {
            let own: Vec<usize> = (0..held.len()).filter(|&at| held[at].0 == thread).collect();
            let (_, claim) = held.remove(*own.get(operand as usize).or(own.last())?);
            Some(Step {
                action: if claim.is_shared { ReleaseShared } else { Release },
                operand: claim.lock,
                ..step
            })
        }
        action if action.acquires() => {
            let claim = Claim::of(step);
            let is_downgrade = |holder, other: Claim| holder == thread && claim.is_shared && !other.is_shared;
            let is_free = held.iter().all(|&(holder, other)| {
                (holder, other) != (thread, claim) && (!other.excludes(claim) || is_downgrade(holder, other))
            });
            is_free.then(|| held.push((thread, claim))).map(|()| step)
        }
        _ => Some(step),
    }
}

type Pairs = BTreeSet<(usize, usize)>;

/// The conflicts that happens-before leaves open, with or without an edge from each write to its reads.
fn unordered(trace: &[Step], with_reads: bool) -> Pairs {
    let (mut pasts, mut pairs) = (Vec::<u64>::new(), Pairs::new());
    for (later, &step) in trace.iter().enumerate() {
        let hands_over = |other: Step| {
            other.action.releases() && step.action.acquires() && Claim::of(other).excludes(Claim::of(step))
        };
        let before = (0..later).filter(|&at| is_structural(trace[at], step) || hands_over(trace[at]));
        let past = before.fold(1 << later, |past, at| past | pasts[at]);
        pairs.extend(
            (0..later).filter(|&at| conflict(trace, at, later) && past >> at & 1 == 0).map(|at| (at, later)),
        );
        let seen =
            last_write(trace, later).filter(|_| step.action.reads() && (with_reads || step.action != Read));
        pasts.push(past | seen.map_or(0, |write| pasts[write]));
    }
    pairs
}

/// The sync-preserving races by their definition, for up to 128 steps, which are too many for brute force.
fn by_closure(trace: &[Step]) -> Pairs {
    let (mut befores, mut pasts) = (Vec::<u128>::new(), Vec::<u128>::new());
    for (later, &step) in trace.iter().enumerate() {
        let before =
            (0..later).filter(|&at| is_structural(trace[at], step)).fold(0, |past, at| past | pasts[at]);
        let seen = last_write(trace, later).filter(|_| step.action.reads());
        pasts.push(before | 1 << later | seen.map_or(0, |write| pasts[write]));
        befores.push(before);
    }
    let pairs = || (0..trace.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    // Two acquires, and what has to come between them.
    let hand_overs = Vec::<(u128, u128)>::from_iter(pairs().filter_map(|(earlier, later)| {
        let (one, other) = (trace[earlier], trace[later]);
        let waits = one.action.acquires() && other.action.acquires() && one.thread != other.thread;
        let ends = |step: Step| {
            step.action.releases() && (step.thread, Claim::of(step)) == (one.thread, Claim::of(one))
        };
        let release = || (earlier..later).find(|&at| ends(trace[at])).unwrap();
        (waits && Claim::of(one).excludes(Claim::of(other)))
            .then(|| (1 << earlier | 1 << later, pasts[release()]))
    }));
    let close = |mut ideal: u128| {
        while let Some((_, past)) =
            hand_overs.iter().find(|&&(both, past)| both & !ideal == 0 && past & !ideal != 0)
        {
            ideal |= past;
        }
        ideal
    };
    pairs()
        .filter(|&(one, other)| {
            conflict(trace, one, other) && close(befores[one] | befores[other]) >> one & 1 == 0
        })
        .collect()
}

/// The races that a prover lists, and its count of racy events.
fn found(trace: &Vec<Step>, prover: Prover) -> (Pairs, usize) {
    let found = races(trace, prover, Limits::default()).unwrap();
    let pairs =
        found.races.iter().map(|race| (race.accesses[0].index as usize, race.accesses[1].index as usize));
    (pairs.collect(), found.racy_events as usize)
}

fn racy_events(pairs: &Pairs) -> usize {
    pairs.iter().map(|&(_, later)| later).collect::<BTreeSet<_>>().len()
}

fn locations(trace: &[Step], pairs: &Pairs) -> BTreeSet<BTreeSet<u32>> {
    pairs.iter().map(|&(earlier, later)| [trace[earlier].location, trace[later].location].into()).collect()
}

fn ring(deadlock: &Deadlock) -> Ring {
    deadlock.waiters.iter().map(|waiter| (waiter.blocked.step.thread, waiter.blocked.step.operand)).collect()
}

fn seeded() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(1000, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_is_read_from_loose_text_is_a_sound_trace(
        lines in prop::collection::vec((0..3u8, prop::sample::select(LOOSE), 0..3u8), 0..14)
    ) {
        let text: String = lines.iter().map(|(thread, word, operand)| format!("{thread}|{word}({operand})|0\n")).collect();
        // Lines that the reader refuses are left out.
        let read = |text: &str| RapidRun::read(text.as_bytes(), RapidFormat::Std);
        let text = text.split_inclusive('\n').fold(String::new(), |kept, line| {
            Some(kept.clone() + line).filter(|longer| read(longer).is_ok()).unwrap_or(kept)
        });
        let run = read(&text).unwrap();
        prop_assert!(races(&run, Prover::Osr, Limits::default()).is_ok(), "{}", text);
        prop_assert!(deadlocks(&run, Limits::default()).is_ok(), "{}", text);
    }

    #[test]
    fn syncp_finds_exactly_the_sync_preserving_races(trace in traces(WITH_RACES)) {
        let (expected, (listed, count)) = (explore(&trace, true).races, found(&trace, Prover::SyncP));
        prop_assert!(listed.is_subset(&expected));
        prop_assert_eq!(locations(&trace, &listed), locations(&trace, &expected));
        prop_assert_eq!(count, racy_events(&expected));
    }

    #[test]
    fn syncp_forgets_nothing_that_a_longer_trace_needs(trace in traces_of(WITH_LONG_LIVES, 20..50, 128)) {
        let (expected, (listed, count)) = (by_closure(&trace), found(&trace, Prover::SyncP));
        prop_assert!(listed.is_subset(&expected));
        prop_assert_eq!(locations(&trace, &listed), locations(&trace, &expected));
        prop_assert_eq!(count, racy_events(&expected));
    }

    #[test]
    fn sound_provers_list_only_what_some_schedule_reaches(trace in traces(WITH_RACES)) {
        let real = explore(&trace, false).races;
        let [shb, syncp, osr] = [Prover::Shb, Prover::SyncP, Prover::Osr].map(|prover| found(&trace, prover));
        prop_assert!([&shb, &syncp, &osr].iter().all(|(listed, _)| listed.is_subset(&real)));
        prop_assert!([shb.1, syncp.1, osr.1, racy_events(&real), found(&trace, Prover::Lockset).1].is_sorted());
    }

    #[test]
    fn happens_before_counts_as_defined(trace in traces(WITH_RACES)) {
        for (prover, with_reads) in [(Prover::Hb, false), (Prover::Shb, true)] {
            let (expected, (listed, count)) = (unordered(&trace, with_reads), found(&trace, prover));
            prop_assert!(listed.is_subset(&expected));
            prop_assert_eq!(count, racy_events(&expected));
        }
        prop_assert!(found(&trace, Prover::Wcp).1 >= found(&trace, Prover::Hb).1);
    }

    #[test]
    fn each_deadlock_is_predicted_if_sync_preserving_and_else_undecided(trace in traces(WITH_DEADLOCKS)) {
        let found = deadlocks(&trace, Limits::default()).unwrap();
        let mut rings: Vec<Ring> = found.deadlocks.iter().map(ring).collect();
        rings.sort();
        prop_assert_eq!(&rings, &Vec::from_iter(explore(&trace, true).deadlocks));
        rings.extend(found.undecided.iter().map(|cycle| ring(&cycle.instances[0])));
        prop_assert!(explore(&trace, false).deadlocks.iter().all(|real| rings.contains(real)));
    }
}
