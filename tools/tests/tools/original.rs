//! `count`, `size`, `parse`, `lockset` and `check` on histories of the original agent.

use std::fs;

use serde_json::{Value as Json, json};
use wiretap_history::original::Operation::{self, *};
use wiretap_history::original::{Event, Place, Value};

use crate::sandbox::{HISTORY, Sandbox};

pub fn encode(run: &[(i32, Operation)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (at, &(thread, operation)) in run.iter().enumerate() {
        let order = run[..at].iter().filter(|earlier| earlier.0 == thread).count() as i32;
        Event { thread, order, operation }.encode(&mut bytes);
    }
    bytes
}

/// An output folder in which every event happened at the instruction 0.
pub fn folder_with(run: &[(i32, Operation)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let write =
        |name: &str, bytes: &[u8]| fs::write(sandbox.root.join("_wiretap").join(name), bytes).unwrap();
    write("wiretap.hist", &encode(run));
    write("fields.txt", "\u{feff}a/B.count:I\r\na/B.é1:J\r\na/B.x\x1b[2J:I\r\n".as_bytes());
    write("methods.txt", b"a/B.\"<init>\":()V\n");
    write("instructions.txt", b"a/B.run:()V!7\n");
    fs::create_dir(sandbox.root.join("_wiretap/instructions")).unwrap();
    for &(thread, _) in run {
        let events = run.iter().filter(|event| event.0 == thread).count();
        write(&format!("instructions/{thread}"), &vec![0; 4 * events]);
    }
    sandbox
}

const EVERY_KIND: &[(i32, Operation)] = &[
    (0, Enter(0, 0)),
    (0, Write(Place::Static(0), Value::Int(u32::MAX))),
    (0, Fork(1)),
    (1, Begin),
    (1, Request(0xab)),
    (1, Acquire(0xab)),
    (1, Read(Place::Field(0xab, 1), Value::Long(1 << 63))),
    (1, Write(Place::Element(16, 10), Value::Char(200))),
    (1, Read(Place::Static(2), Value::Byte(0))),
    (1, Read(Place::Static(9), Value::Short(0xf00))),
    (1, Read(Place::Element(1, 0), Value::Float(0x3fc0_0000))),
    (1, Read(Place::Element(2, 0), Value::Double(4))),
    (1, Read(Place::Element(3, 0), Value::Object(255))),
    (1, Branch),
    (1, Release(0xab)),
    (1, End),
    (0, Join(1)),
    (0, Synch(-2)),
];

#[test]
fn count_and_size_print_the_originals_lines() {
    let sandbox = folder_with(EVERY_KIND);
    assert_eq!(sandbox.run("size").exits(0).stdout, "18\n");
    assert_eq!(
        sandbox.run(&format!("count {HISTORY}")).exits(0).stdout,
        "Counter {synchs = 1, acquires = 1, requests = 1, releases = 1, forks = 1, joins = 1, reads = 6, \
         writes = 2, begins = 1, ends = 1, branches = 1, enters = 1}\n"
    );
    assert_eq!(sandbox.run("count --json").json()["kinds"]["read"], 6);
    assert_eq!(folder_with(&[]).run("size").exits(0).stdout, "0\n");
}

#[test]
fn parse_prints_the_originals_lines() {
    let expected = r#"t0.0 enter r!0 a/B."<init>":()V
t0.1 write count i32!ffffffff
t0.2 fork t1
t1.0 begin
t1.1 request r!ab
t1.2 acquire r!ab
t1.3 read r!ab.é1 i64!8000000000000000
t1.4 write r!10[10] 200
t1.5 read x\u001b[2J i8!0
t1.6 read <missing-9> i16!f00
t1.7 read r!1[0] f32!3fc00000
t1.8 read r!2[0] f64!4
t1.9 read r!3[0] r!ff
t1.10 branch
t1.11 release r!ab
t1.12 end
t0.3 join t1
t0.4 synch -2
"#;
    let sandbox = folder_with(EVERY_KIND);
    assert_eq!(sandbox.run("parse").exits(0).stdout, expected);
    assert_eq!(sandbox.run("parse -h").exits(0).stdout, expected.replace('\n', "\n        a/B.run:()V!7\n"));
    let line: Json =
        serde_json::from_str(sandbox.run("parse -h --json").stdout.lines().nth(7).unwrap()).unwrap();
    let write = json!({
        "thread": 1, "order": 4, "kind": "write", "object": 16, "index": 10, "value": "200",
        "instruction": "a/B.run:()V!7",
    });
    assert_eq!(line, write);
}

#[test]
fn names_come_from_the_program_folder_and_their_absence_is_explained() {
    let sandbox = folder_with(EVERY_KIND);
    fs::rename(sandbox.root.join(HISTORY), sandbox.root.join("moved")).unwrap();
    sandbox.run("parse moved").exits(2).says("fields.txt does not exist; -P names");
    sandbox.run("size moved").exits(0);
    sandbox.run("parse -hP _wiretap moved").exits(0).prints("write count i32!ffffffff\n        a/B.run");
    fs::remove_file(sandbox.root.join("_wiretap/instructions/0")).unwrap();
    sandbox.run("parse -hP _wiretap moved").prints("fork t1\n        <missing--1>").says("no entry for 5 ");
    sandbox.run("info moved").exits(2).says("is in the original agent's format");
}

#[test]
fn lockset_lists_the_outermost_acquires_before_each_event() {
    let run = [Acquire(0x10), Acquire(2), Acquire(0x10), Release(0x10), Release(2), Release(0x10), End];
    let mut run = run.map(|operation| (0, operation)).to_vec();
    run.insert(1, (1, Release(0x10)));
    let (outer, inner) = ("(r!10,    0 | t0.0 acquire r!10)", "(r!2,    2 | t0.1 acquire r!2)");
    let both = format!("{inner},{outer}");
    let sandbox = folder_with(&run);
    assert_eq!(
        sandbox.run("lockset -v").exits(0).stdout,
        format!("\n\n{outer}\n{both}\n{both}\n{both}\n{outer}\n\n")
    );
    sandbox.run("lockset -h").exits(0).prints(&format!("\nt0.1 acquire r!2{} - {outer}\n", " ".repeat(44)));
    sandbox
        .run("lockset --json")
        .prints(r#"{"locks":[{"acquire":"t0.0 acquire r!10","index":0,"object":16}]}"#);
}

#[test]
fn check_accepts_re_entry_and_prints_the_final_state() {
    let sandbox = folder_with(&[
        (1, Acquire(5)),
        (1, Acquire(5)),
        (1, Release(5)),
        (0, Acquire(6)),
        (0, Release(6)),
        (0, Read(Place::Static(0), Value::Int(1))),
        (0, Write(Place::Element(1, -1), Value::Char(2))),
        (0, Write(Place::Static(0), Value::Int(3))),
        (0, Write(Place::Field(9, 1), Value::Object(4))),
        (1, Read(Place::Static(0), Value::Int(3))),
    ]);
    let event = |index, thread, order, operation: &str| {
        format!(
            "Unique {{idx = {index}, normal = Event {{thread = Thread {{threadId = {thread}}}, order = {order}, \
             operation = {operation}}}}}"
        )
    };
    let entry = |index, order, place, value| {
        format!("({place},({},{value}))", event(index, 0, order, &format!("Write ({place}) ({value})")))
    };
    let expected = format!(
        "Right (Consistency {{_values = fromList [{},{},{}], _locks = fromList [(Thread {{threadId = 0}},\
         fromList []),(Thread {{threadId = 1}},fromList [(Ref {{pointer = 5}},{})])]}})\n",
        entry(8, 5, "Dynamic (Ref {pointer = 9}) (Field {fieldId = 1})", "Object 4"),
        entry(7, 4, "Static (Field {fieldId = 0})", "Integer 3"),
        entry(6, 3, "Array (Ref {pointer = 1}) (-1)", "Char 2"),
        event(0, 1, 0, "Acquire (Ref {pointer = 5})"),
    );
    let flags =
        "-vh -f mhb -p dirk -o out --ignore none --chunk-size 4 --chunk-offset 2 --solver z3 --solve-time 1";
    let outcome = sandbox.run(&format!("check {flags} {HISTORY}"));
    assert_eq!(outcome.exits(0).stdout, expected);
    assert_eq!(outcome.stderr, "    5 | t0.2 read count i32!1: no value\n");
}

#[test]
fn check_fails_at_the_first_violation() {
    let field = Place::Static(1);
    let cases: [(&[_], _); 3] = [
        (
            &[(0, Acquire(10)), (1, Acquire(10)), (2, Release(1))],
            "    1 | t1.0 acquire r!a: Already locked by [Unique {idx = 0, normal = Event {thread = Thread \
             {threadId = 0}, order = 0, operation = Acquire (Ref {pointer = 10})}}]",
        ),
        (
            &[(0, Acquire(1)), (1, Acquire(2)), (0, Release(2))],
            "    2 | t0.1 release r!2: Not locked yet: Ref {pointer = 2}",
        ),
        (
            &[(0, Write(field, Value::Long(1))), (1, Read(field, Value::Long(2)))],
            r#"    1 | t1.0 read \233\&1 i64!2: Last value written to \233\&1 was: (\"    0 | t0.0 write \\233\\&1 i64!1\",\"i64!1\")"#,
        ),
    ];
    for (run, reason) in cases {
        let sandbox = folder_with(run);
        assert_eq!(sandbox.run("check").exits(1).stdout, format!("Left \"{reason}\"\n"));
        assert_eq!(sandbox.run("check --json").exits(1).json()["verdict"], "violated");
    }
}

#[test]
fn a_cut_is_reported_and_damage_is_bad_input() {
    let sandbox = folder_with(EVERY_KIND);
    let statuses = [("count", 0), ("size", 0), ("parse", 0), ("lockset", 0), ("check", 3)];
    // Inside the last event, and then just before it.
    for lost in [3, 10] {
        sandbox.tamper(|bytes| bytes.truncate(bytes.len() - lost));
        for (command, status) in statuses {
            sandbox.run(command).exits(status).says("was cut after 17 events");
        }
    }
    sandbox.tamper(|bytes| bytes[17 + 8] = 9);
    for (command, _) in statuses {
        sandbox.run(command).exits(2).says("is damaged at byte 17");
    }
}
