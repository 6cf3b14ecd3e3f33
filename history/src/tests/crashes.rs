//! Histories that were never finished, or lost their end.

use std::fs::File;

use proptest::prelude::*;

use super::run::{Run, Scratch, blocks, blocks_of};
use super::strategies::{self, seeded};
use crate::format::block::{BlockType, Head};
use crate::format::journal::State;
use crate::*;

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_kill_loses_no_record(run in strategies::run()) {
        let scratch = Scratch::new();
        let (writer, mut journals) = scratch.create();
        run.write(&writer, &mut journals, 100);
        let copy = Scratch::holding(&scratch.bytes());
        prop_assert_eq!(copy.open().unwrap().ending(), None);
        prop_assert_eq!(copy.read().unwrap(), run);
    }
}

/// While a journal's records move to a block, the file is the old one with any part of the block after it.
#[test]
fn a_kill_while_a_journal_is_emptied_loses_and_repeats_nothing() {
    let scratch = Scratch::new();
    let (_writer, mut journals) = scratch.create();
    let schedule = Run::sample().schedule;
    let mut moments = 0;
    for pushed in 0..=schedule.len() {
        let before = scratch.bytes();
        match schedule.get(pushed) {
            Some(hand_over) => journals.schedule.push(hand_over).unwrap(),
            None => journals.schedule.close().unwrap(),
        }
        let after = scratch.bytes();
        for end in before.len()..=after.len() {
            let killed = Scratch::holding(&[&before, &after[before.len()..end]].concat());
            assert_eq!(killed.read().unwrap().schedule, schedule[..pushed]);
            moments += 1;
        }
    }
    assert!(moments > 200, "the journal never overflowed");
}

/// Between the old body and the new, a journal's state is all zeros, and its count of blocks may be anything.
#[test]
fn a_kill_while_a_journal_restarts_leaves_it_empty() {
    let scratch = Scratch::new();
    let (_writer, mut journals) = scratch.create();
    let schedule = Run::sample().schedule;
    schedule.iter().for_each(|hand_over| journals.schedule.push(hand_over).unwrap());
    let mut bytes = scratch.bytes();
    journals.schedule.close().unwrap();
    bytes.extend(&scratch.bytes()[bytes.len()..]);
    let state = blocks_of(&bytes, BlockType::JOURNAL)[0].0 + Head::SIZE;
    bytes[state..][..State::SIZE].fill(0);
    for blocks in 0..=blocks_of(&bytes, BlockType::SCHEDULE).len() {
        bytes[state + State::SIZE] = blocks as u8;
        assert_eq!(Scratch::holding(&bytes).read().unwrap().schedule, schedule);
    }
}

#[test]
fn a_cut_at_any_byte_keeps_the_whole_blocks() {
    let (run, scratch) = (Run::sample(), Run::sample().finished(40));
    let bytes = scratch.bytes();
    let starts: Vec<usize> = blocks(&bytes).iter().map(|&(offset, _)| offset).collect();
    let file = File::options().write(true).open(scratch.path()).unwrap();
    let mut longer = run.clone();
    for len in (1..bytes.len()).rev() {
        file.set_len(len as u64).unwrap();
        if len < starts[1] {
            assert!(matches!(scratch.open().unwrap_err().problem, Problem::CutInHeader), "{len}");
            continue;
        }
        let history = scratch.open().unwrap();
        let read = Run::read(&history).unwrap();
        assert_eq!(history.ending(), None);
        let counted = read.events.iter().filter(|(_, event)| event.kind() != Kind::Point).count();
        assert_eq!(history.event_count(), counted as u64);
        let lost_a_block = starts.contains(&(len + 1));
        assert!(if lost_a_block { longer.starts_with(&read) } else { longer == read }, "{len}");
        assert!(len < starts[starts.len() - 2] || read == run, "{len}");
        longer = read;
    }
}

#[test]
fn a_journal_is_not_read_across_a_gap() {
    let (run, scratch) = (Run::sample(), Scratch::new());
    let (writer, mut journals) = scratch.create();
    run.write(&writer, &mut journals, 100);
    let bytes = scratch.bytes();
    for (offset, _) in blocks_of(&bytes, BlockType::SCHEDULE) {
        assert!(run.starts_with(&Scratch::holding(&bytes[..offset]).read().unwrap()));
    }
}

#[test]
fn zeros_after_the_last_block_are_a_cut() {
    let mut bytes = Run::sample().finished(100).bytes();
    let (index, _) = blocks_of(&bytes, BlockType::INDEX)[0];
    bytes[index..].fill(0);
    let scratch = Scratch::holding(&bytes);
    assert_eq!((scratch.open().unwrap().ending(), scratch.read().unwrap()), (None, Run::sample()));
}
