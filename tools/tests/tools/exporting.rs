//! Wiretap's own histories in the original's layout, and under its commands.

use std::fs;

use wiretap_history::Kind::*;
use wiretap_history::{Event, Kinds, Threads};

use crate::program::{Program, Run, bare};
use crate::sandbox::{HISTORY, Recording, Sandbox};

fn recording(run: impl FnOnce(&Program) -> Run) -> Recording {
    let program = Program::new();
    Recording { run: run(&program), program, ..Recording::default() }
}

fn exported(recording: Recording) -> Sandbox {
    let sandbox = Sandbox::with(recording);
    sandbox.run("export --format original --out out").exits(0);
    sandbox
}

/// A thread waits with a monitor entered twice, and another takes it meanwhile.
fn waiting(program: &Program) -> Run {
    let monitor = |kind| program.at(kind, "monitor", 1 << 40, 0);
    vec![
        (0, monitor(Acquire)),
        (0, bare(Point, 0, 0)),
        (0, monitor(Acquire)),
        (0, bare(Wait, 1 << 40, 0)),
        (1, monitor(Acquire)),
        (1, bare(Notify, 1 << 40, 0)),
        (1, monitor(Release)),
        (0, bare(Wake, 1 << 40, 0)),
        (0, monitor(Release)),
    ]
}

#[test]
fn values_keep_what_the_format_has_room_for() {
    let sandbox = exported(recording(|program| {
        let element = |of_type, value| Event { index: 3, ..program.at(WriteElement, of_type, 70, value) };
        let events = [
            program.enter(90),
            program.at(WriteField, "Savings.balance:I", 90, -5i64 as u64),
            program.at(ReadField, "Account.balance:I", 90, -5i64 as u64),
            program.at(WriteField, "Account.total:J", 0, 0xf122 << 48),
            program.at(Allocate, "new", 5, 0),
            element("[C", 0x20ac),
            element("[F", 0xffc0_0001),
            element("[D", (-2.5f64).to_bits()),
            element("[LBank;", 90),
            program.at(Switch, "jump", 0, 4),
        ];
        events.map(|event| (0, event)).into()
    }));
    let expected = "\
t0.0 enter r!1 Bank.run:()V
t0.1 write r!1.balance i32!fffffffb
t0.2 read r!1.balance i32!fffffffb
t0.3 write total i64!f122000000000000
t0.4 write r!2[3] 172
t0.5 write r!2[3] f32!7fc00000
t0.6 write r!2[3] f64!c004000000000000
t0.7 write r!2[3] r!1
t0.8 branch
";
    assert_eq!(sandbox.run("parse out").exits(0).stdout, expected);
    sandbox.run("parse -h out").prints("t0.8 branch\n        Bank.run:()V!1\n");
    assert_eq!(sandbox.run("check out").exits(0).stderr, "");
}

#[test]
fn a_wait_gives_up_every_level_until_its_wake() {
    let sandbox = exported(recording(waiting));
    let listing = sandbox.run("parse out").stdout.replace(" r!1\n", ", ");
    assert_eq!(
        listing,
        "t0.0 acquire, t0.1 acquire, t0.2 release, t0.3 release, t1.0 acquire, t1.1 release, \
         t0.4 request, t0.5 acquire, t0.6 request, t0.7 acquire, t0.8 release, "
    );
    sandbox.run("check out").exits(0);
}

#[test]
fn size_and_lockset_read_wiretaps_own_events() {
    let sandbox = Sandbox::with(recording(waiting));
    assert_eq!(sandbox.run("size").exits(0).stdout, "8\n");
    let held = |index, at| {
        format!("(#{0},    {index} | {at} acquire #{0} at Bank.run:()V!0 (Bank.java:12))", 1u64 << 40)
    };
    let (first, second) = (held(0, "0.0 t0"), held(3, "1.2 t1"));
    assert_eq!(
        sandbox.run("lockset").exits(0).stdout,
        format!("\n{first}\n{first}\n\n{second}\n{second}\n\n{first}\n")
    );
    sandbox.run("lockset -h").prints(&format!("\n{:60} - {first}\n", "1.1 t0 wait #1099511627776"));
}

#[test]
fn only_threads_that_can_never_go_on_are_deadlocked() {
    let stuck = |needs: &'static [(u32, u64, u64)]| {
        let sandbox = exported(recording(|program| {
            let monitor = |kind, object| program.at(kind, "monitor", object, 0);
            let holding = needs.iter().map(|&(thread, held, _)| (thread, monitor(Acquire, held)));
            holding
                .chain(needs.iter().map(|&(thread, _, wanted)| (thread, monitor(Request, wanted))))
                .collect()
        }));
        fs::read_to_string(sandbox.root.join("out/deadlocks.txt")).ok()
    };
    assert_eq!(stuck(&[(0, 1, 2), (1, 2, 1), (2, 3, 1), (3, 4, 9)]).unwrap(), "0 0\n1 0\n2 0\n");
    assert_eq!(stuck(&[(0, 1, 2), (1, 2, 3), (2, 3, 9), (3, 4, 4)]), None);
}

#[test]
fn the_export_of_a_cut_history_is_cut() {
    exported(Recording { ending: None, ..recording(waiting) })
        .run("check out")
        .exits(3)
        .says("did not finish");
}

#[test]
fn export_refuses_what_it_cannot_write_and_spares_a_runs_results() {
    let refuses = |adjust: fn(&mut Recording), out: &str, status, cause| {
        let mut recording = recording(waiting);
        adjust(&mut recording);
        let sandbox = Sandbox::with(recording);
        sandbox.run(&format!("export {HISTORY} --format original --out {out}")).exits(status).says(cause);
        sandbox.run("info").exits(0);
        assert!(!sandbox.root.join("out").exists());
    };
    refuses(|_| {}, "_wiretap", 2, "holds the results of a run");
    refuses(|recording| recording.header.threads = Threads::Parallel, "out", 2, "threads=parallel");
    refuses(|recording| recording.header.kinds = Kinds::NONE, "out", 3, "--run");
}
