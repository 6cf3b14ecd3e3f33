use std::io::{self, Cursor, Read};
use std::path::Path;
use std::{fs, iter};

use proptest::collection::vec;
use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::tests::seeded;
use crate::{Error, FILE_NAME, Problem};

fn value() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<u8>().prop_map(Value::Byte),
        any::<u8>().prop_map(Value::Char),
        any::<u16>().prop_map(Value::Short),
        any::<u32>().prop_map(Value::Int),
        any::<u64>().prop_map(Value::Long),
        any::<u32>().prop_map(Value::Float),
        any::<u64>().prop_map(Value::Double),
        any::<u32>().prop_map(Value::Object),
    ]
}

fn event() -> impl Strategy<Value = Event> {
    use Operation::*;
    (0..1 << 24, 1..i32::MAX, any::<(u32, i32)>(), value(), 0..15usize).prop_map(
        |(thread, order, (object, id), value, choice)| {
            let (field, element) = (Place::of_field(object, id), Place::Element(object, id));
            let operations = [
                [Synch(id), Fork(id), Join(id), Request(object), Acquire(object)],
                [Release(object), Begin, End, Branch, Enter(object, id)],
                [
                    Read(field, value),
                    Write(field, value),
                    Read(element, value),
                    Write(element, value),
                    Read(Place::Static(id), value),
                ],
            ];
            Event { thread, order, operation: operations.as_flattened()[choice] }
        },
    )
}

fn encode(events: &[Event]) -> Vec<u8> {
    let mut bytes = Vec::new();
    events.iter().for_each(|event| event.encode(&mut bytes));
    bytes
}

/// Gives at most so many bytes at a time, as a pipe may.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let most = bytes.len().min(self.1);
        self.0.read(&mut bytes[..most])
    }
}

fn drain(reader: Result<Reader, Error>) -> (Vec<Event>, Option<Problem>) {
    let mut events = Vec::new();
    let ended =
        reader.and_then(|mut reader| reader.try_for_each(|event| event.map(|event| events.push(event))));
    (events, ended.err().map(|error| error.problem))
}

fn read(bytes: &[u8], piece: usize) -> (Vec<Event>, Option<Problem>) {
    drain(Reader::new(Trickle(Cursor::new(bytes.to_vec()), piece), Path::new("input")))
}

fn branches(count: i32) -> Vec<Event> {
    (0..count).map(|order| Event { thread: 0, order, operation: Operation::Branch }).collect()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn events_come_back_however_the_stream_is_split(events in vec(event(), 0..40), piece in 1..100usize) {
        let (found, problem) = read(&encode(&events), piece);
        prop_assert!(problem.is_none());
        prop_assert_eq!(found, events);
    }

    #[test]
    fn a_cut_inside_an_event_is_reported_after_the_whole_ones(events in vec(event(), 1..9), lost in 1..9usize) {
        let bytes = encode(&events);
        let (found, problem) = read(&bytes[..bytes.len() - lost], usize::MAX);
        prop_assert_eq!(&found, &events[..events.len() - 1]);
        let is_cut = matches!(problem, Some(Problem::Cut { events, .. }) if events == found.len() as u64);
        prop_assert!(is_cut);
    }

    #[test]
    fn any_bytes_are_events_or_an_error(bytes in vec(prop_oneof![0..16u8, any::<u8>(), Just(0)], 0..200)) {
        let (found, problem) = read(&bytes, 7);
        let encoded = encode(&found);
        prop_assert!(bytes.starts_with(&encoded));
        prop_assert_eq!(problem.is_none(), encoded == bytes);
    }
}

#[test]
fn the_bytes_are_the_originals() {
    let write = Operation::Write(Place::Element(2, 3), Value::Short(0x1234));
    let enter = Operation::Enter(0xdead_beef, 5);
    let events =
        [Event { thread: 1, order: 0, operation: write }, Event { thread: 1, order: 1, operation: enter }];
    let bytes = b"\0\0\0\x01\0\0\0\0\x2f\0\0\0\x02\0\0\0\x03\x12\x34\0\0\0\x01\0\0\0\x01\x0a\xde\xad\xbe\xef\0\0\0\x05";
    assert_eq!(encode(&events), bytes);
}

#[test]
fn a_history_may_be_larger_than_the_buffer() {
    let events = branches(50_000);
    assert_eq!(read(&encode(&events), usize::MAX).0, events);
}

#[test]
fn unknown_tags_and_zeros_are_damage_at_their_offset() {
    for tag in [9, 11, 0x14, 0x8c, 0] {
        let bytes = [&encode(&branches(2))[..], &[0; 8], &[tag], &[0; 16]].concat();
        assert!(matches!(read(&bytes, 5).1, Some(Problem::Damaged { offset: 18, .. })), "{tag}");
    }
}

#[test]
fn a_cut_between_events_shows_in_the_folder() {
    let folder = TempDir::new().unwrap();
    let (history, stream) = (folder.path().join(FILE_NAME), folder.path().join("instructions/0"));
    fs::create_dir(stream.parent().unwrap()).unwrap();
    fs::write(&history, encode(&branches(2))).unwrap();
    let is_cut = || matches!(drain(Reader::open(folder.path())).1, Some(Problem::Cut { events: 2, .. }));
    fs::write(&stream, [0; 12]).unwrap();
    assert!(is_cut());
    fs::write(&stream, [0; 8]).unwrap();
    assert!(!is_cut());
    fs::write(unfinished_mark(&history), "").unwrap();
    assert!(is_cut());
}

#[test]
fn instructions_are_found_in_any_order() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join(INSTRUCTIONS_FOLDER)).unwrap();
    for thread in [1, 1025] {
        let ids: Vec<_> = (0..5000).flat_map(|order: i32| (thread * order).to_be_bytes()).collect();
        fs::write(folder.path().join(format!("instructions/{thread}")), ids).unwrap();
    }
    let mut instructions = Instructions::in_folder(folder.path());
    let asked = [(1, 4999), (1025, 4999), (1, 2), (1, 5000), (2, 0), (1, -1)];
    let found = asked.map(|(thread, order)| {
        instructions.of(&Event { thread, order, operation: Operation::Branch }).unwrap()
    });
    assert_eq!(found, [Some(4999), Some(1025 * 4999), Some(2), None, None, None]);
}

#[test]
fn tables_are_read_as_editors_save_them() {
    let folder = TempDir::new().unwrap();
    let (path, text) = (folder.path().join("methods.txt"), "a/É.f:()V\r\n\r\na/B.\"<init>\":()V");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| iter::once(0xfeff).chain(text.encode_utf16()).flat_map(bytes).collect();
    for bytes in [
        text.replace('\r', "").into_bytes(),
        format!("\u{feff}{text}\r\n").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        fs::write(&path, bytes).unwrap();
        let table = NameTable::read(&path).unwrap();
        assert_eq!(table.spellings().collect::<Vec<_>>(), ["a/É.f:()V", "", "a/B.\"<init>\":()V"]);
        assert_eq!([2, 3, -1].map(|id| table.name(id)), [Some("a/B.<init>:()V".into()), None, None]);
    }
}
