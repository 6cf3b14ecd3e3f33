//! `why`, `stack` and the filters of `parse` seek, and must find what a scan from the start does.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use wiretap_history::*;

use crate::program::{Program, Run, bare, seeded};
use crate::sandbox::{HISTORY, Recording, Sandbox};

/// The first two are one field.
const FIELDS: [&str; 4] = ["Account.balance:I", "Savings.balance:I", "Account.total:J", "Reflected.x:I"];
/// Enough steps for several checkpoints.
const STEPS: usize = 20_000;

/// An event with what a plain scan knows about it.
struct Scanned {
    position: Position,
    thread: ThreadId,
    event: Event,
    /// How many methods each thread is in, after the event.
    depths: [usize; 3],
}

/// Three threads take turns at entering, leaving and accessing fields. A short pattern is repeated and varied.
fn run_of(pattern: &[(u8, u8)], program: &Program) -> Vec<Scanned> {
    let (mut position, mut thread, mut depths) = (Position::default(), 0, [0; 3]);
    let mut run = Vec::new();
    for (step, &(action, choice)) in pattern.iter().cycle().take(STEPS).enumerate() {
        let choice = usize::from(choice) + step / 1000;
        thread = if step % 97 == 0 { choice % 3 } else { thread };
        let access = |kind| {
            program.at(
                kind,
                FIELDS[choice % 4],
                [1 + choice as u64 % 3, 0][usize::from(choice % 4 == 2)],
                step as u64,
            )
        };
        let event = match (action, depths[thread]) {
            (_, 0) | (0, ..5) => {
                depths[thread] += 1;
                program.enter(0)
            }
            (1, 2..) => {
                depths[thread] -= 1;
                Event::new(Kind::Exit, program.enter(0).subject())
            }
            (2, _) => bare(Kind::Point, 0, 0),
            // Long stretches have no write.
            (3, _) if step / 6000 % 2 == 0 => access(Kind::WriteField),
            _ => access(Kind::ReadField),
        };
        run.push(Scanned { position, thread: thread as ThreadId, event, depths });
        position.advance(&event);
    }
    run
}

fn recorded(scan: &[Scanned]) -> Sandbox {
    let run: Run = scan.iter().map(|scanned| (scanned.thread, scanned.event)).collect();
    let sandbox = Sandbox::with(Recording { run, ..Recording::default() });
    assert!(History::open(&sandbox.root.join(HISTORY)).unwrap().sections().unwrap().len() > 2);
    sandbox
}

fn events(scan: &[Scanned]) -> Vec<&Scanned> {
    scan.iter().filter(|scanned| scanned.event.kind() != Kind::Point).collect()
}

fn accesses_balance(event: &Event, program: &Program) -> bool {
    let is_access = matches!(event.kind(), Kind::ReadField | Kind::WriteField);
    is_access && FIELDS[..2].iter().any(|field| program.at(event.kind(), field, 0, 0).tag == event.tag)
}

fn patterns() -> impl Strategy<Value = Vec<(u8, u8)>> {
    vec((0..6u8, any::<u8>()), 20..60)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, max_shrink_iters: 20, ..seeded() })]

    #[test]
    fn why_agrees_with_a_plain_scan(
        pattern in patterns(),
        questions in vec((any::<prop::sample::Index>(), prop::option::of(1..4u64), any::<bool>(), 0..900usize), 4),
    ) {
        let program = Program::new();
        let scan = run_of(&pattern, &program);
        let sandbox = recorded(&scan);
        for (moment, object, is_point, limit) in questions {
            let at = moment.get(&events(&scan)).position;
            let has_happened = |position: Position| if is_point { position.point < at.point } else { position <= at };
            let expected: Vec<Value> = (scan.iter().rev())
                .filter(|it| it.event.kind() == Kind::WriteField && accesses_balance(&it.event, &program))
                .filter(|it| has_happened(it.position) && object.is_none_or(|object| object == it.event.object))
                .map(|Scanned { position, thread, event, depths }| {
                    json!([position.to_string(), thread, event.object, event.value, depths[*thread as usize]])
                })
                .collect();

            let at = if is_point { at.point.to_string() } else { at.to_string() };
            let object = object.map(|object| format!(" --object {object}")).unwrap_or_default();
            let answer = sandbox.run(&format!("why --json --field Savings.balance --at {at} --limit {limit}{object}"));
            let answer = answer.exits(0).json();
            let found: Vec<Value> = (answer["writes"].as_array().unwrap().iter())
                .map(|it| json!([it["position"], it["thread"], it["object"], it["value"], it["stack"].as_array().unwrap().len()]))
                .collect();
            prop_assert_eq!(&found[..], &expected[..expected.len().min(limit)]);
            prop_assert_eq!(&answer["more"], expected.len() > limit);
        }
    }

    #[test]
    fn stack_and_parse_agree_with_a_plain_scan(pattern in patterns(), ends in any::<[prop::sample::Index; 2]>()) {
        let program = Program::new();
        let scan = run_of(&pattern, &program);
        let (sandbox, events) = (recorded(&scan), events(&scan));
        let mut ends = ends.map(|end| end.index(events.len()));
        ends.sort_unstable();
        let [first, last] = ends.map(|end| events[end]);

        let mut depths = last.depths;
        depths[last.thread as usize] += usize::from(last.event.kind() == Kind::Exit);
        let expected: BTreeMap<_, _> = (0..).zip(depths).filter(|&(_, depth)| depth > 0).collect();
        let stacks = sandbox.run(&format!("stack --json --at {}", last.position)).exits(0).json();
        let depth_of = |it: &Value| (it["thread"].as_u64().unwrap(), it["stack"].as_array().unwrap().len());
        prop_assert_eq!(stacks["threads"].as_array().unwrap().iter().map(depth_of).collect::<BTreeMap<_, _>>(), expected);

        let everything = sandbox.run("parse").stdout;
        let wanted = |it: &Scanned| it.thread != 1 && it.event.object == 2 && accesses_balance(&it.event, &program);
        let in_range = everything.lines().zip(&events).take(ends[1] + 1).skip(ends[0]);
        let expected: Vec<_> = in_range.filter(|(_, it)| wanted(it)).map(|(line, _)| line).collect();
        let filters = "--thread t0,2 --object #2 --field Account.balance --class Account --kind read,write-field";
        let found = sandbox.run(&format!("parse --from {} --to {} {filters}", first.position, last.position));
        prop_assert_eq!(found.exits(0).stdout.lines().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn what_the_run_lacks_is_named() {
    let program = Program::new();
    let run = vec![(0, program.enter(0)), (0, program.at(Kind::WriteField, "Reflected.x:I", 1, 5))];
    let sandbox = Sandbox::with(Recording { run, notes: program.notes(), ..Recording::default() });
    for (line, complaint) in [
        ("why --field Nowhere.x", "no class named Nowhere"),
        ("why --field Account.x", "it declares: balance, open, outer, total"),
        ("why --field x", "several fields have that name"),
        ("why --field Account.total --object 3", "is static"),
        ("stack --at 0.2", "there is no position 0.2"),
        ("stack --at 10", "the run ends at point 9"),
        ("parse --thread nobody", "no thread named nobody"),
        ("parse --kind jump", "the kinds are enter, exit"),
        ("parse --from 3 --to 2", "--from lies after --to"),
    ] {
        assert_eq!(sandbox.run(line).exits(2).says(complaint).stdout, "", "{line}");
    }
    sandbox.run("why --field Reflected.x").exits(0).prints("wrote 5 to #1").says("opened to reflection");
}

#[test]
fn parallel_threads_have_no_moments() {
    let mut recording = Recording::default();
    recording.header.threads = Threads::Parallel;
    let sandbox = Sandbox::with(recording);
    for line in ["stack", "why --field Account.balance", "parse --from 1", "parse --to 1"] {
        sandbox.run(line).exits(3).says("threads=parallel");
    }
}
