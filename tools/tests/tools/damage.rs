//! No command takes a cut or damaged history for a sound one.

use std::fs;
use std::ops::Range;

use wiretap_history::Kind::*;
use wiretap_history::{Kinds, Note};

use crate::program::bare;
use crate::sandbox::{HISTORY, Outcome, Recording, Sandbox};

const READERS: [&str; 10] = [
    "check",
    "info",
    "count",
    "parse",
    "report --out -",
    "why --field Account.balance",
    "stack",
    "dataraces",
    "traversals",
    "protocols --history _wiretap",
];
const PREAMBLE: usize = 16;
const HEAD: usize = 48;

/// A history with all the events that any command asks for, and the stretches of its preamble and blocks.
fn recorded() -> (Sandbox, Vec<u8>, Vec<Range<usize>>) {
    let mut recording = Recording::default();
    let (enter, write) =
        (recording.program.enter(1), recording.program.at(WriteField, "Account.balance:I", 2, 5));
    recording.header.kinds = Kinds::STORED;
    // An empty class path stands for the working directory, all of which `report` would list.
    recording.header.launch.class_path = "absent.jar".into();
    recording.run = vec![(0, bare(Begin, 0, 0)), (0, enter), (0, bare(Fork, 0, 1)), (0, write)];
    recording.run.extend([bare(Begin, 0, 0), enter, bare(Point, 0, 0), write].map(|event| (1, event)));
    recording.notes.push(Note::Thread { thread: 0, name: "main".into() });
    let sandbox = Sandbox::with(recording);
    let bytes = fs::read(sandbox.root.join(HISTORY)).unwrap();
    let next = |last: &Range<usize>| {
        let stored = u32::from_le_bytes(*bytes.get(last.end + 4..)?.first_chunk()?);
        Some(last.end..last.end + HEAD + stored as usize)
    };
    let blocks = std::iter::successors(Some(0..PREAMBLE), next).collect();
    (sandbox, bytes, blocks)
}

fn read(sandbox: &Sandbox, reader: &str, bytes: &[u8]) -> Outcome {
    fs::write(sandbox.root.join(HISTORY), bytes).unwrap();
    Outcome::of(sandbox.command(reader).env("PATH", std::env::var_os("PATH").unwrap()))
}

/// The last byte of each block, and if thorough each byte of its head. One checksum covers all the rest.
fn places(blocks: &[Range<usize>], is_thorough: bool) -> Vec<usize> {
    let is_wanted =
        |block: &Range<usize>, at: usize| at + 1 == block.end || is_thorough && at <= block.start + HEAD;
    blocks.iter().flat_map(|block| block.clone().filter(move |&at| is_wanted(block, at))).collect()
}

fn check_cuts(is_thorough: bool) {
    let (sandbox, bytes, blocks) = recorded();
    for length in places(&blocks, is_thorough).into_iter().filter(|&length| length > 0) {
        for reader in READERS {
            let outcome = read(&sandbox, reader, &bytes[..length]);
            let is_told = outcome.stdout.contains(" cut") || outcome.stderr.contains(" cut");
            assert!(is_told && outcome.status <= 3, "{reader}, {length} bytes: {outcome:#?}");
        }
    }
}

/// A command that never reads the damaged block may answer, but then as it does without the damage.
fn check_flips(is_thorough: bool) {
    let (sandbox, bytes, blocks) = recorded();
    for reader in READERS {
        let sound = read(&sandbox, reader, &bytes);
        assert!(sound.status != 2 && !sound.stdout.is_empty(), "{reader}: {sound:#?}");
        for at in places(&blocks, is_thorough) {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << (at % 8);
            let outcome = read(&sandbox, reader, &flipped);
            let is_blamed = ["is damaged", "is not a"].iter().any(|words| outcome.stderr.contains(words));
            let is_same =
                reader != "check" && (outcome.status, &outcome.stdout) == (sound.status, &sound.stdout);
            assert!(outcome.status == 2 && is_blamed || is_same, "{reader}, byte {at}: {outcome:#?}");
        }
    }
}

#[test]
fn each_command_says_that_a_history_is_cut() {
    check_cuts(false);
}

#[test]
fn no_command_believes_a_flipped_bit() {
    check_flips(false);
}

#[test]
#[ignore = "takes minutes"]
fn nor_in_any_byte_of_a_head() {
    check_cuts(true);
    check_flips(true);
}
