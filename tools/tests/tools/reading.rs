//! `info`, `count`, `parse` and `check`, run as a user runs them.

use serde_json::{Value, json};
use wiretap_history::Kind::*;
use wiretap_history::{Event, Exception, Kinds, Note, TestState, Threads};

use crate::program::{HOSTILE, Program, bare};
use crate::sandbox::{HISTORY, Outcome, Recording, Sandbox};

const READERS: [&str; 4] = ["info", "count", "parse", "check"];

fn transfer_in(program: Program) -> Recording {
    let run = vec![
        (0, bare(Begin, 0, 0)),
        (0, program.enter(1)),
        (0, bare(Point, 0, 0)),
        (0, program.at(WriteField, "Savings.balance:I", 2, -5i64 as u64)),
        (0, Event { index: 4, ..program.at(Allocate, "new", 3, 0) }),
        (0, bare(Fork, 0, 1)),
        (1, bare(Begin, 0, 0)),
        (1, program.at(Acquire, "monitor", 2, 0)),
        (1, program.at(ReadField, "Account.open:Z", 2, 1)),
        (1, program.at(ReadField, "Account.total:J", 0, 7)),
        (1, Event { index: 2, ..program.at(ReadElement, "[D", 4, 0.5f64.to_bits()) }),
        (1, program.at(Branch, "jump", 0, 1)),
        (1, program.at(Call, "call", 0, 0)),
        (1, program.at(Release, "monitor", 2, 0)),
    ];
    Recording { program, run, ..Recording::default() }
}

fn transfer() -> Recording {
    transfer_in(Program::new())
}

#[test]
fn parse_prints_the_same_lines_whatever_the_ids() {
    let expected = "\
0.0 t0 begin
0.1 t0 enter #1 at Bank.run:()V (Bank.java:10)
1.0 t0 write-field #2 Account.balance:I = -5 at Bank.run:()V!12 (Bank.java:12)
1.1 t0 allocate #3 [I length 4 at Bank.run:()V!3 (Bank.java:12)
1.2 t0 fork t1
1.3 t1 begin
1.4 t1 acquire #2 at Bank.run:()V!0 (Bank.java:12)
1.5 t1 read-field #2 volatile Account.open:Z = true at Bank.run:()V!85 (Bank.java:12)
1.6 t1 read-field Account.total:J = 7 at Bank.run:()V!87 (Bank.java:12)
1.7 t1 read-element #4[2] = 0.5 at Bank.run:()V!10 (Bank.java:12)
1.8 t1 branch taken true at Bank.run:()V!1 (Bank.java:12)
1.9 t1 call Library.open:()V at Bank.run:()V!2 (Bank.java:12)
1.10 t1 release #2 at Bank.run:()V!0 (Bank.java:12)
";
    for program in [Program::new(), Program::renumbered()] {
        let outcome = Sandbox::with(transfer_in(program)).run("parse");
        assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (0, expected, ""));
    }
}

#[test]
fn parse_prints_json_lines() {
    let outcome = Sandbox::with(transfer()).run("parse --json");
    let lines: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[4], json!({"position": "1.2", "thread": 0, "kind": "fork", "other": 1}));
    let read = json!({
        "position": "1.5", "thread": 1, "kind": "read-field", "object": 2, "field": "Account.open:Z",
        "volatile": true, "type": "boolean", "value": true,
        "method": "Bank.run:()V", "offset": 85, "file": "Bank.java", "line": 12,
    });
    assert_eq!(lines[7], read);
}

#[test]
fn count_leaves_out_points_and_takes_a_file_or_a_folder() {
    let sandbox = Sandbox::with(transfer());
    sandbox.run("count").exits(0).prints("\nread-field      2\n").prints("\ntotal          13\n");
    for history in ["_wiretap", "_wiretap/wiretap.hist"] {
        let counts = sandbox.run(&format!("count --json {history}")).json();
        assert_eq!((&counts["events"], &counts["kinds"]["begin"]), (&json!(13), &json!(2)));
    }
}

#[test]
fn info_describes_the_run() {
    let notes = vec![
        Note::Thread { thread: 0, name: "main".into() },
        Note::Inexact { point: 3, reason: "native code blocked".into() },
        Note::Skipped { what: "Huge".into(), reason: "too large".into() },
    ];
    let sandbox = Sandbox::with(Recording { notes, ..transfer() });
    sandbox
        .run("info")
        .exits(0)
        .prints("java Bank 'two words'\n")
        .prints("from point 3: native code blocked");
    let info = sandbox.run("info --json").json();
    let expected = json!({
        "started": "1970-01-02T00:00:00Z", "mode": "serial", "seed": 42, "events": 13, "hand_overs": 1,
        "points": 9, "inputs": 1, "threads": [{"thread": 0, "name": "main"}], "exit_status": 0, "skipped": 1,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&info[key], value, "{key}");
    }
}

#[test]
fn info_lists_tests_and_how_the_run_went_wrong() {
    let exception = Exception { class: "a.Oops".into(), message: Some("two\nlines".into()) };
    let test = |thread, point, name: &str, state| {
        let exception = (state == TestState::Failed).then(|| exception.clone());
        Note::Test { thread, point, name: name.into(), state, exception }
    };
    let notes = vec![
        test(1, 1, "T#rows", TestState::Started),
        test(2, 2, "T#rows", TestState::Started),
        test(1, 3, "T#rows", TestState::Failed),
        test(0, 4, "T#off", TestState::Skipped),
        Note::Uncaught { thread: 3, point: 5, exception: exception.clone() },
        Note::Deadlock { point: 6, threads: vec![0, 2] },
        Note::Halted,
    ];
    let sandbox = Sandbox::with(Recording { notes, ..transfer() });
    let expected = r"tests        1 unfinished, 1 failed, 1 skipped
failed       T#rows (t1, points 1 to 3): a.Oops: two\u000alines
unfinished   T#rows (t2, point 2)
skipped      T#off (t0, point 4)
uncaught     in t3 at point 5: a.Oops: two\u000alines
deadlock     at point 6: t0 waits for t2 waits for t0
";
    sandbox.run("info").exits(0).prints(expected).prints("0, by Runtime.halt\n");
    let info = sandbox.run("info --json").json();
    let failed = json!({
        "name": "T#rows", "outcome": "failed", "thread": 1, "start": 1, "end": 3,
        "exception": {"class": "a.Oops", "message": "two\nlines"},
    });
    assert_eq!((&info["tests"][0], &info["tests"][1]["outcome"]), (&failed, &json!("unfinished")));
    assert_eq!((&info["deadlock"], &info["halted"]), (&json!({"point": 6, "threads": [0, 2]}), &json!(true)));
}

#[test]
fn check_passes_a_sound_history_and_blames_a_wrong_read() {
    Sandbox::with(transfer()).run("check").exits(0).prints("every read saw the last write").prints("digest");
    let mut recording = transfer();
    recording.run.push((1, recording.program.at(ReadField, "Account.balance:I", 2, 6)));
    let sandbox = Sandbox::with(Recording { ending: None, ..recording });
    sandbox.run("check").exits(1).prints(
        "1.11 t1 read-field #2 at Bank.run:()V!84 (Bank.java:12): \
         saw 6 in Account.balance:I, whose last known value is -5",
    );
    let violation = &sandbox.run("check --json").exits(1).json()["first_violations"][0];
    assert_eq!((&violation["fault"], &violation["expected"]), (&json!("wrong-value"), &json!(-5)));
}

#[test]
fn a_parallel_history_says_what_it_promises() {
    let mut recording = transfer();
    recording.header.threads = Threads::Parallel;
    let sandbox = Sandbox::with(recording);
    sandbox.run("info").exits(0).prints("promises only per-thread and lock order, and cannot be replayed");
    sandbox.run("check").exits(0).prints("not checked  every read saw the last write");
    sandbox.run("parse").exits(0).prints("\nt1 acquire #2 order 0 at");
}

#[test]
fn a_default_recording_tells_how_to_get_events() {
    let mut recording = Recording::default();
    recording.header.kinds = Kinds::NONE;
    let sandbox = Sandbox::with(recording);
    let advice = "replay _wiretap/wiretap.hist --recorder BinaryHistoryLogger --out ";
    for line in ["count", "count --json", "parse"] {
        assert_eq!(sandbox.run(line).exits(3).says("0@host recorded it; --run gets them").stdout, "");
    }
    sandbox.run("check").exits(0).says(advice).prints("not checked  each thread's locks nest");
    assert_eq!(sandbox.run("info --json").json()["events"], Value::Null);
}

#[test]
fn a_run_without_events_is_not_a_default_recording() {
    assert_eq!(Sandbox::with(Recording::default()).run("count --json").exits(0).json()["events"], 0);
}

#[test]
fn a_cut_history_is_read_as_far_as_it_goes() {
    let sandbox = Sandbox::with(Recording { ending: None, ..transfer() });
    sandbox.run("info").exits(0).prints("was cut");
    sandbox.run("count --json").exits(0).says("was cut").prints(r#""events":13"#);
    sandbox.run("parse").exits(0).says("was cut").prints("1.10 t1 release");
    sandbox.run("check").exits(3).prints("sound up to position 1.11");
}

#[test]
fn a_truncated_history_never_passes() {
    let sandbox = Sandbox::with(transfer());
    for _ in 0..20 {
        sandbox.tamper(|bytes| bytes.truncate(bytes.len() - 61));
        sandbox.run("check").exits(3);
    }
}

#[test]
fn damage_is_bad_input() {
    let sandbox = Sandbox::with(transfer());
    let name = b"Library";
    sandbox.tamper(|bytes| {
        let at = bytes.windows(name.len()).position(|window| window == name).unwrap();
        bytes[at] ^= 1;
    });
    for line in ["check", "parse"] {
        sandbox.run(line).exits(2).says("is damaged");
    }
    sandbox.run("replay").exits(125).says("is damaged");
}

#[test]
fn other_files_are_bad_input() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.root.join("empty"), "").unwrap();
    std::fs::write(sandbox.root.join("text"), "some text\n".repeat(20)).unwrap();
    for (path, message) in
        [("empty", "is empty"), ("text", "is not a Wiretap history"), (".", "does not exist")]
    {
        for reader in READERS {
            sandbox.run(&format!("{reader} {path}")).exits(2).says(message);
        }
        sandbox.run(&format!("replay {path}")).exits(125).says(message);
    }
}

#[test]
fn names_cannot_steer_the_terminal() {
    let mut recording = Recording::default();
    let site = format!("{HOSTILE}.x:I");
    recording.run = [1, 2].map(|value| (0, recording.program.at(ReadField, &site, 1, value))).into();
    recording.notes.push(Note::Thread { thread: 0, name: HOSTILE.into() });
    let sandbox = Sandbox::with(recording);
    for line in ["info", "parse", "check", "info --json", "parse --json", "check --json"] {
        assert!(!sandbox.run(line).prints(r"Evil\u001b[2J").stdout.contains(['\x1b', '\u{9b}']), "{line}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let mut recording = transfer();
    recording.run.push((1, bare(Join, 0, 0)));
    let sandbox = Sandbox::with(recording);
    for (reader, status) in READERS.into_iter().zip([0, 0, 0, 1]) {
        let (_, pipe) = std::io::pipe().unwrap();
        assert_eq!(Outcome::of(sandbox.command(reader).stdout(pipe)).exits(status).stderr, "");
    }
}

#[test]
fn every_subcommand_has_an_example_and_refuses_bad_usage() {
    let sandbox = Sandbox::new();
    for (name, status) in READERS.map(|name| (name, 2)).into_iter().chain([("record", 125), ("replay", 125)])
    {
        sandbox.run(&format!("{name} --help")).exits(0).prints(&format!("Example:\n  wiretap-tools {name} "));
        sandbox.run(&format!("{name} --nonsense")).exits(status).says("--nonsense");
    }
}

#[test]
fn the_folder_of_a_builds_recordings_stands_for_its_only_jvm() {
    let sandbox = Sandbox::with(Recording::default());
    let add_jvm = |name: &str| {
        let folder = sandbox.root.join("build").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::copy(sandbox.root.join(HISTORY), folder.join("wiretap.hist")).unwrap();
    };
    add_jvm("jvm-1");
    for command in ["info", "count", "stack", "report --analyses none", "export --format original --out out"]
    {
        sandbox.run(&format!("{command} build")).exits(0);
    }
    add_jvm("jvm-2");
    for command in ["info", "count", "bugs", "traversals"] {
        sandbox.run(&format!("{command} build")).exits(2).says("build/jvm-1 or build/jvm-2");
    }
}
