//! `dataraces`, `deadlocks` and `bugs` on RAPID's traces and the original's histories.

use std::fs::{self, File};

use serde_json::{Value as Json, json};
use wiretap_history::original::Operation::{self, *};
use wiretap_history::original::{Place, Value};

use crate::original::folder_with;
use crate::sandbox::{Outcome, Sandbox};

/// The write of `x` is ordered before its read only by the accident of who took `m` first.
const RACE: &str = "A|w(x) A|acq(m) A|w(y) A|rel(m) B|acq(m) B|w(y) B|rel(m) B|r(x)";
const INVERSION: &str = "A|acq(m) A|acq(n) A|rel(n) A|rel(m) B|acq(n) B|acq(m) B|rel(m) B|rel(n)";
/// As `INVERSION`, but B reads on its way what A wrote under both locks.
const TRANSFER: &str =
    "A|acq(m) A|acq(n) A|w(x) A|rel(n) A|rel(m) B|acq(n) B|r(x) B|acq(m) B|rel(m) B|rel(n)";

/// The STD text of events that spaces separate, with each one's line as its location.
fn std(events: &str) -> String {
    events.split(' ').zip(1..).map(|(event, line)| format!("{event}|{line}\n")).collect()
}

fn with_file(content: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.root.join("trace"), content).unwrap();
    sandbox
}

fn lines(events: &str, flags: &str) -> String {
    let outcome = with_file(std(events)).run(format!("bugs trace --one-line {flags}").trim_end());
    outcome.exits(i32::from(!outcome.stdout.is_empty())).stdout.trim_end().replace('\n', ", ")
}

#[test]
fn a_race_is_reported_with_both_sides() {
    let sandbox = with_file(std("A|acq(m) A|w(x\x1b) A|rel(m) B|r(x\x1b)"));
    assert_eq!(
        sandbox.run("dataraces trace").exits(1).stdout,
        "==================\nWARNING: data race on x\\u001b (predicted)\n\n  \
         Write by thread \"A\" at line 2:\n    location 2\n  It holds m, taken at line 1:\n    location 1\n\n  \
         Read by thread \"B\" at line 4, holding no lock:\n    location 4\n\
         ==================\n1 data race (1 racy event)\n"
    );
    let report = sandbox.run("dataraces trace --json").exits(1).json();
    assert_eq!((&report["races"][0]["field"], &report["racy_events"]), (&json!("x\x1b"), &json!(1)));
    assert_eq!(report["races"][0]["sides"][0]["holds"][0]["lock"]["name"], "m");
    assert_eq!(
        sandbox.run("deadlocks trace --json").exits(0).json(),
        json!({"deadlocks": [], "undecided_cycles": 0, "incomplete": []})
    );
    assert_eq!(
        sandbox.run("bugs trace --sarif").exits(1).json()["runs"][0]["results"][0]["ruleId"],
        "data-race"
    );
}

#[test]
fn each_prover_finds_its_own_races() {
    let found = |events| {
        ["hb", "shb", "wcp", "syncp", "osr", "none"].map(|prover| lines(events, &format!("-p {prover}")))
    };
    assert_eq!(found(RACE), ["", "", "", "DR:1 8", "DR:1 8", "DR:1 8"]);
    let swap = "A|acq(m) A|r(x) A|rel(m) B|acq(m) B|rel(m) B|w(x)";
    assert_eq!(found(swap), ["", "", "DR:2 6", "", "DR:2 6", "DR:2 6"]);
    let (real, both) = ("DR:2 3", "DR:2 3, DR:1 4");
    assert_eq!(found("A|w(x) A|w(y) B|r(y) B|r(x)"), [both, real, both, real, real, both]);
}

#[test]
fn wcp_follows_its_definition_where_rapid_does_not() {
    assert_eq!(lines("A|acq(m) A|w(x) A|rel(m) B|acq(m) B|r(x)", "-p wcp"), "");
    // B's two sections on n do not make a lesson of what B learnt through m.
    let twice =
        "A|w(x) A|acq(m) A|rel(m) B|acq(m) B|rel(m) B|acq(n) B|rel(n) B|acq(n) B|rel(n) B|r(x) C|acq(n)";
    assert_eq!(lines(twice, "-p wcp"), "DR:1 10");
}

#[test]
fn a_cycle_without_a_witness_is_listed_only_on_request() {
    assert_eq!(lines(INVERSION, ""), "DL:2 6");
    let sandbox = with_file(std(TRANSFER));
    assert_eq!(
        sandbox.run("deadlocks trace --json").exits(0).says("--prover dirk").json()["undecided_cycles"],
        1
    );
    for prover in ["dirk", "said", "rvpredict", "free", "none"] {
        let report = sandbox.run(&format!("deadlocks trace --json -p {prover}")).exits(1).json();
        assert_eq!(report["deadlocks"][0]["status"], "unconfirmed");
    }
    assert_eq!(lines(&INVERSION.replace("B|acq(n)", "B|join(A) B|acq(n)"), "-p dirk"), "");
}

#[test]
fn a_ring_may_be_long() {
    let philosopher = |n| format!("T{n}|acq({n}) T{n}|acq({0}) T{n}|rel({0}) T{n}|rel({n})", (n + 1) % 100);
    let sandbox = with_file(std(&(0..100).map(philosopher).collect::<Vec<_>>().join(" ")));
    let report = sandbox.run("deadlocks trace --json").exits(1).json();
    assert_eq!(report["deadlocks"].as_array().map(Vec::len), Some(1));
    assert_eq!(report["deadlocks"][0]["sides"].as_array().map(Vec::len), Some(100));
}

#[test]
fn a_limit_is_reported_and_is_not_a_clean_bill() {
    let twice = format!("{TRANSFER} {}", TRANSFER.replace(['A'], "C").replace('B', "D"));
    with_file(std(&twice))
        .run("deadlocks trace --max-findings 1")
        .exits(3)
        .says("not all lock cycles of 2 or more");
    let sandbox = with_file(std("A|w(x) B|w(x) C|w(x) A|w(y) B|w(y)"));
    let report = sandbox.run("dataraces trace --json --max-findings 1").exits(1).says("only 2 of").json();
    assert_eq!((&report["races"][1]["field"], &report["racy_events"]), (&json!("y"), &json!(3)));
    let threads: String = (0..20_001).map(|thread| format!("T{thread}|r(x)|0\n")).collect();
    with_file(threads).run("bugs trace").exits(3).says("more than 20000 threads");
}

#[test]
fn loose_traces_are_tidied() {
    for (events, expected) in [
        ("T1|w(x) T1|fork(2) T1|fork(2) T1|fork(9) T2|begin T2|branch T2|r(x) T2|end(a)", ""),
        ("B|w(y) A|w(x) A|fork(B) B|r(x)", ""),
        ("A|fork(B) B|w(x) A|join(B) A|r(x)", ""),
        ("A|fork(B) B|w(x) A|join(B) A|r(x) B|w(y)", "DR:2 4"),
        ("A|acq(m) A|acq(m) A|rel(m) A|w(x) A|rel(m) B|acq(m) B|w(x)", ""),
        ("A|acq(m) A|wait(m) B|acq(m) B|w(x) B|notify(m) B|rel(m) A|r(x) A|rel(m)", ""),
        ("A|acq(m) B|acq(n) A|req(n) B|req(m)", "DL:3 4"),
        ("A|acq(m) A|req(m)", ""),
        ("A|w(a-name-of-many-bytes-1) B|w(a-name-of-many-bytes-2) B|w(a-name-of-many-bytes-1)", "DR:1 3"),
    ] {
        assert_eq!(lines(events, ""), expected, "{events}");
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved_or_sent() {
    let typed = format!("\u{feff}\r\n {}", std(RACE).replace('\n', " \r\n\r\n").trim_end());
    let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [typed.as_bytes(), &utf16] {
        let sandbox = with_file(bytes);
        assert_eq!(sandbox.run("dataraces trace --one-line").exits(1).stdout, "1 8\n");
        let stdin = File::open(sandbox.root.join("trace")).unwrap();
        assert_eq!(Outcome::of(sandbox.command("dataraces - --one-line").stdin(stdin)).stdout, "1 8\n");
    }
}

#[test]
fn a_bad_line_is_named() {
    for (text, message) in [
        ("A|w(x)|1\nA|w(x)\n", "line 2: expected thread|operation(operand)|location"),
        ("A|w()|1", "line 1: expected"),
        ("A|w(x)|2147483648", "line 1: the location is not"),
        ("A|jump(x)|1", "line 1: `jump` is no operation"),
        ("A|rel(m)|1", "line 1: it releases a lock that its thread does not hold"),
        ("A|acq(m)|1\nB|acq(m)|2", "line 2: it acquires a lock that another thread holds"),
        ("A|join(A)|1", "line 1: a thread cannot start or join itself"),
        (&"A".repeat(200_000), "line 1 is longer than"),
    ] {
        with_file(text).run("bugs trace").exits(2).says(message);
    }
    Sandbox::new().run("bugs absent").exits(2).says("absent");
}

#[test]
fn rapid_bin_is_read_to_its_promised_end() {
    let write = |thread: u64, location: u64| thread | 3 << 10 | 1 << 47 | location << 48;
    let mut bytes = [&[0, 2][..], &[0; 8]].concat();
    bytes.extend([3, 6 << 10, write(0, 7), write(1, 32767)].map(u64::to_be_bytes).as_flattened());
    with_file(&bytes)
        .run("dataraces trace")
        .exits(1)
        .prints("data race on V8589934592")
        .prints("location 32767");
    with_file(&bytes[..bytes.len() - 1]).run("bugs trace").exits(2).says("promises 3 events, but it has 2");
    with_file([&bytes[..], &[0]].concat()).run("bugs trace").exits(2).says("goes on after the 3 events");
}

const COUNT: Operation = Write(Place::Static(0), Value::Int(1));

#[test]
fn the_originals_histories_take_its_flags_and_give_its_lines() {
    let sandbox = folder_with(&[(0, Fork(1)), (1, Begin), (1, COUNT), (0, COUNT)]);
    let line = "a/B.run:()V!7 a/B.run:()V!7\n";
    let flags = "-h -P _wiretap -f mhb,lockset -p dirk --chunk-size 2 --chunk-offset 1 --solver z3:qf_lia --solve-time 0";
    assert_eq!(
        sandbox.run(&format!("dataraces {flags}")).exits(1).says("data race on a.B.count").stdout,
        line
    );
    assert_eq!(sandbox.run("bugs -o proofs").exits(1).stdout, format!("DR:{line}"));
    let proof = fs::read(sandbox.root.join("proofs/wiretap-witnesses.jsonl")).unwrap();
    assert_eq!(serde_json::from_slice::<Json>(&proof).unwrap()["witness"]["counts"], json!([1, 0]));
    sandbox.run("bugs --full").exits(1).prints("Write by thread \"t1\" at event 2");
    fs::write(sandbox.root.join("known"), format!("\u{feff}\r\n{} \r\n", line.trim_end())).unwrap();
    for flags in ["--ignore known", "-f ignored --ignore known", "-f reject"] {
        assert_eq!(sandbox.run(&format!("bugs {flags}")).exits(0).stdout, "");
    }
}

#[test]
fn the_originals_wait_is_no_second_owner() {
    let waits = [(0, Acquire(5)), (0, Release(5)), (0, Request(5)), (0, Acquire(5))];
    let rest = [(1, Acquire(5)), (1, COUNT), (1, Release(5)), (0, COUNT), (0, Release(5))];
    let sandbox = folder_with(&[&waits[..], &rest].concat());
    sandbox.run("bugs").exits(0);
    sandbox.tamper(|bytes| _ = bytes.pop());
    sandbox.run("bugs").exits(3).says("as far as it goes");
}
