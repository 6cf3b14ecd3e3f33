//! What is written is read back.

use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use proptest::prelude::*;

use super::run::{ENDING, Run, Scratch, blocks_of, header, read_events};
use super::strategies::{self, seeded};
use crate::format::block::{BlockType, MAX_PAYLOAD};
use crate::*;

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_run(run in strategies::run(), block_len in 1..200usize) {
        let scratch = run.finished(block_len);
        let history = scratch.open().unwrap();
        let counted = run.events.iter().filter(|(_, event)| event.kind() != Kind::Point).count();
        prop_assert_eq!(history.event_count(), counted as u64);
        prop_assert_eq!(Run::read(&history).unwrap(), run);
    }
}

#[test]
fn header_ending_and_size_through_the_folder() {
    for status in [None, Some(0), Some(i32::MIN)] {
        let scratch = Scratch::new();
        let (writer, _) = Writer::create(&scratch.path(), &header()).unwrap();
        writer.finish(Ending { status }).unwrap();
        let history = History::open(scratch.folder()).unwrap();
        assert_eq!((history.header(), history.ending()), (&header(), Some(Ending { status })));
        assert_eq!((history.path(), history.size()), (&*scratch.path(), scratch.bytes().len() as u64));
        assert_eq!(Run::read(&history).unwrap(), Run::default());
    }
}

#[test]
fn events_that_fill_blocks_and_buffers() {
    let noisy = |n: u64| {
        let value = n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((n / 30_000) as u32, Event { object: !value, value, ..Event::new(Kind::ReadField, n as u32 % 9) })
    };
    let run = Run { events: (0..130_000).map(noisy).collect(), ..Run::default() };
    let scratch = run.finished(usize::MAX);
    assert_eq!(blocks_of(&scratch.bytes(), BlockType::EVENTS).len(), 3);
    assert!(scratch.read().unwrap() == run);

    // A reader may outlive its history, and be dropped while its worker waits.
    let mut reader = scratch.open().unwrap().events();
    assert_eq!(reader.next().unwrap().unwrap().events[0], run.events[0].1);
}

#[test]
fn more_sites_than_the_tables_have_slots() {
    let run = Run {
        events: (0..70_000).map(|site| (0, Event::new(Kind::Branch, site))).collect(),
        ..Run::default()
    };
    assert!(run.finished(usize::MAX).read().unwrap() == run);
}

#[test]
fn stretches_in_which_everything_changes() {
    let noisy = |n: u64| {
        let value = n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let event = Event::new(Kind::WriteElement, (value >> 38) as u32);
        (0, Event { index: value as u32, object: !value, value, ..event })
    };
    for len in [1023, 1024, 1025, 3000] {
        let run = Run { events: (1..=len).map(noisy).collect(), ..Run::default() };
        assert!(run.finished(usize::MAX).read().unwrap() == run);
    }
}

#[test]
fn classes_that_fill_blocks() {
    let class = Arc::new(Class { strings: "x".repeat(100_000), ..Class::default() });
    let run = Run { classes: vec![class; 7], ..Run::default() };
    let scratch = run.finished(1);
    assert_eq!(blocks_of(&scratch.bytes(), BlockType::CLASSES).len(), 3);
    assert!(scratch.read().unwrap() == run);
}

#[test]
fn a_loop_costs_two_bytes_a_turn() {
    let turn = |n: u32| {
        let read = Event { index: n, object: 7, value: u64::from(n) * 3, ..Event::new(Kind::ReadElement, 4) };
        [Event::new(Kind::Point, 0), read, Event::new(Kind::Branch, 5)].map(|event| (0, event))
    };
    let run = Run { events: (0..10_000).flat_map(turn).collect(), ..Run::default() };
    assert!(blocks_of(&run.finished(usize::MAX).bytes(), BlockType::EVENTS)[0].1.stored_len < 20_000);
}

#[test]
fn clock_readings_and_hand_overs_are_short() {
    let (mut inputs, mut schedule) =
        <(format::input::InputCodec, format::schedule::ScheduleCodec)>::default();
    let mut out = Vec::new();
    for (value, len) in [(1 << 50, 8), ((1 << 50) + 30, 1), ((1 << 50) + 4000, 2), ((1 << 50) + 500_000, 3)] {
        out.clear();
        inputs.encode(&Input { source: Source::NanoTime, value, bytes: &[] }, &mut out);
        assert_eq!(out.len(), len);
    }
    out.clear();
    let (reason, next) = (Reason::Preempted, Some(3));
    let hand_over = HandOver { thread: None, point: 9000, ordinal: 0, reason, next, check: !0, micros: 1000 };
    schedule.encode(&hand_over, &mut out);
    assert_eq!(out.len(), 10);
}

#[test]
fn streams_written_from_several_threads() {
    let (run, scratch) = (Run::sample(), Scratch::new());
    let (writer, Journals { mut schedule, inputs, mut notes }) = scratch.create();
    std::thread::scope(|scope| {
        let run = &run;
        scope.spawn(move || run.schedule.iter().for_each(|hand_over| schedule.push(hand_over).unwrap()));
        scope.spawn(move || run.notes.iter().for_each(|note| notes.push(note).unwrap()));
        scope.spawn(|| writer.write_classes(&run.classes).unwrap());
        scope.spawn(move || drop(inputs));
    });
    writer.finish(ENDING).unwrap();
    assert_eq!(scratch.read().unwrap(), Run { events: vec![], inputs: vec![], ..run });
}

#[test]
fn readers_and_writers_can_move_between_threads() {
    fn movable<T: Send + 'static>() {}
    fn shared<T: Sync>() {}
    movable::<(ScheduleReader, InputReader, EventReader, EventWriter, Journals, Writer, History, Error)>();
    shared::<(Writer, History, Error)>();
}

#[test]
fn a_new_history_is_private_and_replaces_nothing() {
    let scratch = Run::sample().finished(50);
    assert_eq!(scratch.path().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(Writer::create(&scratch.path(), &header()).err().unwrap().kind(), ErrorKind::AlreadyExists);
    assert_eq!(scratch.read().unwrap(), Run::sample());
}

#[test]
fn writes_after_the_finish_are_ignored() {
    let scratch = Scratch::new();
    let (writer, mut journals) = scratch.create();
    assert!(writer.finish(ENDING).is_err(), "the journals are open");
    journals.close().unwrap();
    writer.finish(ENDING).unwrap();
    let before = scratch.bytes();
    Run::sample().write(&writer, &mut journals, 10);
    journals.close().unwrap();
    writer.finish(Ending { status: None }).unwrap();
    assert_eq!(scratch.bytes(), before);
}

#[test]
fn a_second_event_writer_is_refused() {
    let scratch = Scratch::new();
    let (writer, _) = scratch.create();
    let write = || {
        let mut events = writer.events();
        events.push(Batch { thread: 0, events: &[Event::new(Kind::Begin, 0)] }, &Names::default())?;
        events.flush()
    };
    assert!(write().is_ok() && write().is_err());
    assert_eq!(read_events(scratch.open().unwrap().events()).unwrap().len(), 1);
}

#[test]
fn a_record_too_large_for_a_block_ends_its_stream() {
    let scratch = Scratch::new();
    let (_writer, mut journals) = scratch.create();
    let mut push = |bytes: &[u8]| journals.inputs.push(&Input { source: Source::Entropy, value: 0, bytes });
    push(&[1]).unwrap();
    assert_eq!(push(&vec![0; MAX_PAYLOAD]).unwrap_err().kind(), ErrorKind::InvalidInput);
    push(&[2]).unwrap_err();
    assert_eq!(scratch.read().unwrap().inputs, [(Source::Entropy, 0, vec![1])]);
}
