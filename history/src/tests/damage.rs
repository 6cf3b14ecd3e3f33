//! Files that are not what was written.

use std::fs::File;
use std::os::unix::fs::FileExt;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::run::{Run, Scratch, blocks, blocks_of};
use super::stored::{FULL, KILLED};
use super::strategies::{self, seeded};
use crate::bulk::{Columns, STRETCH, Stretch};
use crate::format::block::{BlockType, Head, Packed};
use crate::format::events::{Decoder, Encoder};
use crate::format::journal::{FIRST_RECORD, State};
use crate::format::wire::{Cursor, Put};
use crate::*;

/// Flips each of `bits` in turn, and checks that reading fails and blames the right block.
fn assert_flips_are_found(scratch: &Scratch, bits: impl Iterator<Item = usize>) {
    let bytes = scratch.bytes();
    let blocks = blocks(&bytes);
    let file = File::options().write(true).open(scratch.path()).unwrap();
    for bit in bits {
        let at = bit / 8;
        file.write_all_at(&[bytes[at] ^ 1 << (bit % 8)], at as u64).unwrap();
        let block = blocks.iter().map(|&(offset, _)| offset).rfind(|&offset| offset <= at).unwrap_or(0);
        match scratch.read().expect_err("a flipped bit went unnoticed").problem {
            Problem::NotAHistory => assert!(at < 8),
            Problem::Damaged { offset, .. } => assert_eq!(offset, block as u64, "byte {at}"),
            problem => panic!("byte {at}: {problem}"),
        }
        file.write_all_at(&bytes[at..=at], at as u64).unwrap();
    }
}

#[test]
fn a_flip_in_any_byte_is_found() {
    assert_flips_are_found(&Scratch::holding(FULL), (0..FULL.len()).map(|byte| byte * 8 + byte % 8));
}

#[test]
#[ignore = "takes eight times as long"]
fn a_flip_of_any_bit_is_found() {
    assert_flips_are_found(&Scratch::holding(FULL), 0..FULL.len() * 8);
}

/// The bits of each journal's head, state and body. The rest of a journal is never read.
fn bits_of_journals(bytes: &[u8]) -> impl Iterator<Item = usize> {
    blocks_of(bytes, BlockType::JOURNAL)
        .into_iter()
        .flat_map(|(offset, _)| offset * 8..(offset + Head::SIZE + State::SIZE + body_len(bytes, offset)) * 8)
}

fn body_len(bytes: &[u8], journal: usize) -> usize {
    u32::from_le_bytes(*bytes[journal + Head::SIZE..].first_chunk().unwrap()) as usize
}

#[test]
fn a_flip_of_any_bit_of_a_cut_historys_journals_is_found() {
    let journals = blocks_of(KILLED, BlockType::JOURNAL);
    assert_eq!(journals.iter().filter(|&&(offset, _)| body_len(KILLED, offset) > FIRST_RECORD).count(), 4);
    assert_flips_are_found(&Scratch::holding(KILLED), bits_of_journals(KILLED));

    let without_records = Scratch::new();
    let _open = without_records.create();
    assert_flips_are_found(&without_records, bits_of_journals(&without_records.bytes()));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn any_flipped_bit_is_found(run in strategies::run(), bits in vec(any::<Index>(), 16)) {
        let scratch = run.finished(50);
        let len = scratch.bytes().len();
        assert_flips_are_found(&scratch, bits.iter().map(|bit| bit.index(len * 8)));
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    /// Checksums do not stop someone who means harm.
    #[test]
    fn forged_payloads_do_not_panic(victim: Index, edits in vec(any::<(Index, u8)>(), 1..4), is_cut: bool) {
        static SOUND: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| Run::sample().finished(40).bytes());
        let blocks = blocks(&SOUND);
        let &(offset, head) = victim.get(&blocks);
        let (start, end) = (offset + Head::SIZE, offset + head.block_size() as usize);
        let mut payload = head.unpack(SOUND[start..end].to_vec()).unwrap();
        edits.iter().for_each(|(at, byte)| *at.get_mut(&mut payload) = *byte);

        let mut forged = [&SOUND[..offset], Packed::plain(head.label, &payload).unwrap().place(offset as u64)].concat();
        if !is_cut {
            forged.extend(&SOUND[end..]);
        }
        _ = Scratch::holding(&forged).read();
    }

    /// Runs of one byte make the counts as large, and as small, as they can be.
    #[test]
    fn forged_stretches_do_not_panic(
        len in prop_oneof![1..70u16, 1000..1030u16],
        runs in vec((prop_oneof![Just(0), Just(0x77), Just(0xff), any::<u8>()], 1..3000usize), 0..12),
    ) {
        // A sound stretch of stores teaches the decoder to expect more of them, with every operand.
        let stores = [Event::new(Kind::WriteElement, 0); STRETCH];
        let (mut encoder, mut columns) = (Encoder::new(), Columns::default());
        encoder.push(0, Stretch::new(&stores, &mut columns));
        let mut start = encoder.payload().to_vec();
        let contexts: [u8; 6] = *start[3..].first_chunk().unwrap();
        start.put_number(0u8);
        start.put_number(len);
        start.extend(contexts);

        let noise = Vec::from_iter(runs.iter().flat_map(|&(byte, count)| std::iter::repeat_n(byte, count)));
        let no_misses = vec![0; usize::from(len).div_ceil(64)];
        for payload in [[&start[..], &noise].concat(), [&start[..], &no_misses, &noise].concat()] {
            let (mut decoder, mut from, mut room) = (Decoder::new(), Cursor(&payload), stores);
            while let Ok(batch) = decoder.read(&mut from, &mut room) {
                prop_assert!(batch.events.iter().all(|event| Kind::from_code(event.code()).is_some()));
            }
        }
    }
}

#[test]
fn errors_name_the_file_and_the_problem() {
    let finished = Run::sample().finished(100).bytes();
    let trailing = format!("is damaged at byte {}: bytes follow the end", finished.len());
    for (scratch, problem) in [
        (Scratch::new(), "does not exist"),
        (Scratch::holding(b""), "is empty"),
        (Scratch::holding(b"hi\n"), "is not a Wiretap history"),
        (Scratch::holding(&[0; 100]), "is not a Wiretap history"),
        (Scratch::holding(&finished[..20]), "is cut before the end of its header"),
        (Scratch::holding(&[&finished[..], b"\n"].concat()), &trailing),
    ] {
        let message = History::open(scratch.folder()).unwrap_err().to_string();
        assert_eq!(message, format!("{} {problem}", scratch.path().display()));
    }
}

#[test]
fn blocks_that_change_places_are_found() {
    let run = Run { events: vec![(0, Event::new(Kind::Notify, 0)); 2], ..Run::default() };
    let mut bytes = run.finished(1).bytes();
    let [(first, _), (second, _)] = blocks_of(&bytes, BlockType::EVENTS)[..] else { panic!() };
    bytes[first..2 * second - first].rotate_left(second - first);
    assert!(matches!(Scratch::holding(&bytes).read().unwrap_err().problem, Problem::Damaged { .. }));
}

#[test]
fn a_head_cannot_ask_for_more_memory_than_its_payload_could_fill() {
    let mut block = Packed::plain(BlockType::EVENTS, &[0; 100]).unwrap();
    for len in [99, 100 * 255 + 1, u32::MAX] {
        block.head.len = len;
        assert!(Head::decode(block.place(16).first_chunk().unwrap(), 16).is_err());
    }
}

#[test]
fn readers_give_what_precedes_the_damage_and_then_end() {
    let mut bytes = Run::sample().finished(40).bytes();
    for block_type in [BlockType::EVENTS, BlockType::SCHEDULE] {
        let (second, _) = blocks_of(&bytes, block_type)[1];
        bytes[second + Head::SIZE] ^= 1;
    }
    let scratch = Scratch::holding(&bytes);
    let history = scratch.open().unwrap();

    let schedule: Vec<_> = history.schedule().collect();
    assert!(matches!(schedule[..], [Ok(_), .., Ok(_), Err(_)]));

    let (mut events, mut read) = (history.events(), 0);
    while let Ok(batch) = events.next() {
        read += batch.unwrap().events.len();
    }
    assert_eq!(read, 40);
    assert!(events.next().unwrap().is_none());
}
