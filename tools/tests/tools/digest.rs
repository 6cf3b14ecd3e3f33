//! The digest follows the events, and nothing else.

use std::collections::HashSet;

use wiretap_history::Kind::*;
use wiretap_history::{Event, Threads};

use crate::program::{Program, Run, bare};

fn run(program: &Program) -> Run {
    let element = Event { index: 2, ..program.at(WriteElement, "[I", 3, 4) };
    vec![(0, program.enter(1)), (0, bare(Point, 0, 0)), (0, element), (1, bare(Notify, 1, 0))]
}

#[test]
fn ids_and_batches_make_no_difference() {
    let (one, other) = (Program::new(), Program::renumbered());
    assert_ne!(run(&one), run(&other));
    assert_eq!(one.check(Threads::Serial, &run(&one), 1), other.check(Threads::Serial, &run(&other), 9));
}

#[test]
fn every_part_of_an_event_and_their_order_do() {
    let program = Program::new();
    let changes: [&dyn Fn(&mut Run); 11] = [
        &|_| {},
        &|run| run[2].0 = 1,
        &|run| run[2].1.tag = program.at(ReadElement, "[I", 0, 0).tag,
        &|run| run[2].1.tag = program.at(WriteElement, "[F", 0, 0).tag,
        &|run| run[0].1.tag -= 1,
        &|run| run[2].1.object ^= 1 << 63,
        &|run| run[2].1.index += 1,
        &|run| run[2].1.value ^= 1 << 63,
        &|run| run[2].1 = Event { object: 4, value: 3, ..run[2].1 },
        &|run| run.swap(0, 2),
        &|run| run.push(run[3]),
    ];
    let digests = HashSet::from(changes.map(|change| {
        let mut run = run(&program);
        change(&mut run);
        program.check(Threads::Serial, &run, 9).digest.unwrap()
    }));
    assert_eq!(digests.len(), changes.len());
}

#[test]
fn parallel_runs_have_none() {
    let program = Program::new();
    assert_eq!(program.check(Threads::Parallel, &run(&program), 9).digest, None);
}
