//! Reads arbitrary bytes as a history. Neither checksums nor compression keep a mutation from the decoders.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzzer_mutate};
use wiretap_fuzz::{file, fuzz_target};
use wiretap_history::{Error, FILE_NAME, History, Position};

const PREAMBLE: usize = 16;
const HEAD: usize = 48;
/// Places in a head.
const STORED_LENGTH: usize = 4;
const LENGTH: usize = 8;
const CHECKSUM: usize = 40;
const SEAL: usize = 44;
/// The types of the index and the trailer.
const ENDING: [u8; 2] = [8, 9];

fuzz_target!(|bytes: &[u8]| {
    let Ok(history) = History::open(&file(FILE_NAME, &sealed(bytes))) else { return };
    _ = history.verify();
    _ = history.notes();
    _ = history.kept(|_| {});
    history.schedule().for_each(drop);
    let mut inputs = history.inputs();
    while let Ok(Some(_)) = inputs.next() {}
    history.sections().iter().flatten().for_each(|section| _ = section.checkpoint());
    for point in [0, 1 << 20] {
        _ = follow_events(&history, Position { point, ordinal: 0 });
    }
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let changed = (!seed.is_multiple_of(4)).then(|| with_changed_payload(&bytes[..size], seed as usize / 4));
    match changed.flatten().filter(|changed| changed.len() <= most) {
        Some(changed) => {
            bytes[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(bytes, size, most),
    }
});

fn follow_events(history: &History, from: Position) -> Result<(), Error> {
    let names = history.names().unwrap_or_default();
    let (mut checkpoint, mut events) = history.events_from(from)?;
    while let Some(batch) = events.next()? {
        checkpoint.advance(batch, &names);
        batch.events.iter().for_each(|event| _ = names.field_of(event.subject()));
    }
    Ok(())
}

fn length_at(block: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*block.get(at..)?.first_chunk()?) as usize)
}

fn blocks(history: &[u8]) -> Vec<&[u8]> {
    let mut rest = history.get(PREAMBLE..).unwrap_or_default();
    std::iter::from_fn(|| rest.split_off(..HEAD + length_at(rest, STORED_LENGTH)?)).collect()
}

fn sealed(history: &[u8]) -> Vec<u8> {
    let (mut sealed, mut offset) = (history.to_vec(), PREAMBLE);
    for block in blocks(history) {
        let head = &mut sealed[offset..][..HEAD];
        head[CHECKSUM..SEAL].copy_from_slice(&crc32fast::hash(&block[HEAD..]).to_le_bytes());
        let seal = crc32fast::hash(&[&(offset as u64).to_le_bytes(), &head[..SEAL]].concat());
        head[SEAL..].copy_from_slice(&seal.to_le_bytes());
        offset += block.len();
    }
    sealed
}

/// Mutates what one block holds, and stores that uncompressed.
fn with_changed_payload(history: &[u8], choice: usize) -> Option<Vec<u8>> {
    let mut blocks = blocks(history);
    let chosen = choice.checked_rem(blocks.len())?;
    let (head, stored) = blocks[chosen].split_at(HEAD);
    let mut payload = match length_at(head, LENGTH).filter(|&length| length < 1 << 20)? {
        length if length == stored.len() => stored.to_vec(),
        length => lz4_flex::block::decompress(stored, length).ok()?,
    };
    let length = payload.len();
    payload.resize(length + 64, 0);
    let length = fuzzer_mutate(&mut payload, length, length + 64);

    let mut block = [head, &payload[..length]].concat();
    for at in [STORED_LENGTH, LENGTH] {
        block[at..][..4].copy_from_slice(&(length as u32).to_le_bytes());
    }
    blocks[chosen] = &block;
    // The index no longer finds blocks that have moved, but a cut history needs none.
    if !ENDING.contains(&head[0]) {
        blocks.retain(|block| !ENDING.contains(&block[0]));
    }
    Some([&history[..PREAMBLE], &blocks.concat()].concat())
}
