//! Histories from later releases.

use super::run::{ENDING, Run, Scratch, blocks, header};
use crate::format::block::{BlockType, Head, Packed};
use crate::format::index::IndexBuilder;
use crate::format::preamble;
use crate::*;

/// A history of the given header and blocks; both cut and finished.
fn forge(header: &str, blocks: &[(BlockType, &[u8])]) -> [Scratch; 2] {
    let (mut bytes, mut listed) = (preamble::encode(), IndexBuilder::new());
    let mut append = |block_type, payload: &[u8]| {
        let mut block = Packed::plain(block_type, payload).unwrap();
        bytes.extend(block.place(bytes.len() as u64));
        block.head
    };
    for &(block_type, payload) in [(BlockType::HEADER, header.as_bytes())].iter().chain(blocks) {
        listed.push(&append(block_type, payload));
    }
    append(BlockType::INDEX, &listed.index.encode(ENDING));
    append(BlockType::TRAILER, &listed.index.end.to_le_bytes());
    [&bytes[..listed.index.end as usize], &bytes].map(Scratch::holding)
}

fn json() -> String {
    serde_json::to_string(&header()).unwrap()
}

fn assert_unknown(scratch: &Scratch, feature: &str) {
    let problem = scratch.read().unwrap_err().problem;
    assert_eq!(problem.to_string(), format!("holds an unknown {feature}, and needs a newer Wiretap"));
}

#[test]
fn a_newer_version_is_named() {
    let problem = Scratch::holding(&preamble::of_version(2)).open().unwrap_err().problem;
    assert_eq!(problem.to_string(), "is in version 2 of the history format, and needs a newer Wiretap");
}

#[test]
fn optional_blocks_notes_and_fields_are_skipped() {
    let json = json().replacen('{', r#"{"mood":[1],"#, 1).replace(r#""join""#, r#""join","park""#);
    let unknown_note_then_one_with_a_new_field = [3, 99, 1, 1, 3, 4, 7, 1];
    for scratch in
        forge(&json, &[(BlockType(63), b"new"), (BlockType::NOTES, &unknown_note_then_one_with_a_new_field)])
    {
        assert_eq!(scratch.open().unwrap().header(), &header());
        assert_eq!(scratch.read().unwrap().notes, [Note::UnrecordedWrite(7)]);
    }
}

#[test]
fn what_cannot_be_skipped_asks_for_a_newer_release() {
    for (block_type, payload, feature) in [
        (BlockType(31), &[][..], "type of block"),
        (BlockType::INPUTS, &[31 << 2 | 1, 0], "source of input"),
        (BlockType::SCHEDULE, &[31 << 2, 0, 0, 0, 0, 0, 0, 0], "reason for a hand-over"),
    ] {
        forge(&json(), &[(block_type, payload)]).iter().for_each(|scratch| assert_unknown(scratch, feature));
    }
    assert_unknown(&forge(&json().replace("serial", "quantum"), &[])[1], "setting in its header");
}

#[test]
fn an_unknown_kind_of_event_is_refused() {
    for code in [Kind::ALL.len() as u32, 62] {
        let event = Event { tag: code << Event::SUBJECT_BITS, ..Event::default() };
        assert_unknown(&Run { events: vec![(0, event)], ..Run::default() }.finished(1), "kind of event");
    }
}

#[test]
fn the_header_is_plain_json() {
    let bytes = Run::default().finished(1).bytes();
    let (offset, head) = blocks(&bytes)[0];
    let json: serde_json::Value =
        serde_json::from_slice(&bytes[offset + Head::SIZE..][..head.len as usize]).unwrap();
    assert_eq!(json["launch"]["arguments"], serde_json::json!(["Bank", [99, 97, 102, 233]]));
}
