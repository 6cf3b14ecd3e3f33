//! The stored files stand for every history that users keep. Neither they nor what they hold may change.

use std::fs;
use std::path::Path;

use super::run::{ENDING, Run, Scratch, blocks, header, read_events, storable};
use crate::format::block::BlockType;
use crate::*;

const FIRST: &[u8] = include_bytes!("version-1.hist");
/// Has the blocks and records that [`FIRST`] lacks.
pub const FULL: &[u8] = include_bytes!("version-1-full.hist");
/// The same run, killed with records in each journal.
pub const KILLED: &[u8] = include_bytes!("version-1-killed-checked.hist");
/// The same again, with the journals of 0.3.0, which have no checksum.
const KILLED_UNCHECKED: &[u8] = include_bytes!("version-1-killed.hist");

const KEPT: [Kept; 2] = [
    Kept::Answer { question: b"open /app.jar", time: 3, value: -2, bytes: b"answer" },
    Kept::Bytes { file: 1, offset: 1 << 33, bytes: b"PK" },
];

fn full_header() -> Header {
    let launch = Launch { java_home: "/jdk".into(), class_path: "a.jar:b".into(), ..header().launch };
    let kinds = Kinds::of(&Kind::ALL[..44]).without(Kinds::of(&[Kind::FirstEntry]));
    let (points, inputs) = (PointScope::Collections, InputScope::Served);
    Header { replayed: true, launch, points, inputs, keeps_files: true, kinds, ..header() }
}

fn full_run() -> Run {
    let each_kind = full_header().kinds.iter().zip(1..).map(|(kind, n): (_, u64)| {
        (2, storable(Event { index: n as u32, object: n << 40, value: !n, ..Event::new(kind, n as u32 % 8) }))
    });
    let on_monitor = |kind| Event { object: 7, ..Event::new(kind, 0) };
    let waiting = [
        Event::new(Kind::Enter, 0),
        Event::new(Kind::Call, 3),
        on_monitor(Kind::Acquire),
        on_monitor(Kind::Wait),
    ];
    // Long enough for a checkpoint, and regular enough to be predicted.
    let in_a_loop = (0..2100).flat_map(|n: u32| {
        let store =
            Event { index: n, object: 9, value: u64::from(n / 300), ..Event::new(Kind::WriteElement, 2) };
        [
            store,
            Event { value: u64::from(n.is_multiple_of(500)), ..Event::new(Kind::Branch, 6) },
            Event::default(),
        ]
    });
    let exception = Exception { class: "a.Oops".into(), message: Some("größe".into()) };
    let tests = TestState::ALL[..4].iter().map(|&state| {
        let exception = (state == TestState::Failed).then(|| exception.clone());
        Note::Test { thread: 1, point: 5, name: "T#a".into(), state, exception }
    });
    let notes = [
        Note::Progress(1 << 40),
        Note::Deadlock { point: 6, threads: vec![0, 2] },
        Note::Uncaught { thread: 2, point: 7, exception: Exception { message: None, ..exception.clone() } },
        Note::Steered("{}".into()),
        Note::Explored("[]".into()),
        Note::Halted,
    ];
    let mut run = Run::sample();
    run.events = each_kind.chain(waiting.map(|it| (1, it))).chain(in_a_loop.map(|it| (0, it))).collect();
    run.inputs = (0..17).map(|n| (Source::ALL[n], 5 - n as i64, vec![n as u8; n % 3])).collect();
    run.notes.extend(tests.chain(notes));
    run
}

#[test]
fn version_1_stays_readable() {
    let history = Scratch::holding(FIRST).open().unwrap();
    assert_eq!((history.header(), history.ending()), (&header(), Some(ENDING)));
    assert_eq!(Run::read(&history).unwrap(), Run::sample());
}

#[test]
fn each_kind_of_record_stays_readable_finished_or_killed() {
    let run = full_run();
    for (bytes, ending) in [(FULL, Some(ENDING)), (KILLED, None), (KILLED_UNCHECKED, None)] {
        let history = Scratch::holding(bytes).open().unwrap();
        assert_eq!((history.header(), history.ending()), (&full_header(), ending));
        assert_eq!(Run::read(&history).unwrap(), run);
        assert!(history.has_first_events_only());
        let mut expected = KEPT.iter();
        history.kept(|record| assert_eq!(Some(&record), expected.next())).unwrap();
        assert_eq!(expected.next(), None);

        let (checkpoint, rest) = history.events_from(Position { point: u64::MAX, ordinal: 0 }).unwrap();
        let rest = read_events(rest).unwrap();
        let mut passed = Checkpoint::default();
        for &(thread, event) in run.events.strip_suffix(&rest[..]).unwrap() {
            passed.advance(Batch { thread, events: &[event] }, &run.names());
        }
        assert_eq!((checkpoint.threads[&1].waiting_on, checkpoint), (Some(7), passed));
    }
}

/// If this fails, the format has grown. Store one more file, with what is new.
#[test]
fn the_stored_files_hold_all_that_the_format_has() {
    let run = full_run();
    assert_eq!(Kinds::of(&Vec::from_iter(run.events.iter().map(|(_, event)| event.kind()))), Kinds::STORED);
    assert!(run.inputs.iter().map(|(source, ..)| source).eq(Source::ALL));
    assert!(run.schedule.iter().map(|hand_over| &hand_over.reason).eq(Reason::ALL));
    let types = blocks(FULL).iter().fold(0, |types, (_, head)| types | head.label.block_type.bit());
    assert_eq!(types, BlockType::READABLE & (2 * BlockType::EVENTS_STOP.bit() - 1));
}

#[test]
#[ignore = "writes the stored files that are empty"]
fn store_what_is_missing() {
    let (run, scratch) = (full_run(), Scratch::new());
    let store = |name| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests").join(name);
        if fs::read(&path).unwrap().is_empty() {
            fs::write(path, scratch.bytes()).unwrap();
        }
    };
    let (writer, mut journals) = Writer::with_journal_size(&scratch.path(), &full_header(), 64).unwrap();
    let mut kept = writer.kept().unwrap();
    KEPT.iter().for_each(|record| kept.push(record).unwrap());
    run.write(&writer, &mut journals, 6000).stop_early().unwrap();
    store("version-1-killed-checked.hist");
    journals.close().and(kept.close()).and_then(|()| writer.finish(ENDING)).unwrap();
    store("version-1-full.hist");
}
