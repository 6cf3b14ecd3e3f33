//! Reads arbitrary bytes as a history. Seed the corpus with `history/src/tests/version-1.hist`.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use tempfile::TempDir;
use wiretap_history::{Checkpoint, Error, FILE_NAME, History, Position};

const PREAMBLE: usize = 16;
const HEAD: usize = 48;

fuzz_target!(|bytes: &[u8]| {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let mut bytes = bytes.to_vec();
    repair_checksums(&mut bytes);
    std::fs::write(FOLDER.path().join(FILE_NAME), bytes).unwrap();

    let Ok(history) = History::open(FOLDER.path()) else { return };
    _ = history.verify();
    _ = history.notes();
    history.schedule().for_each(drop);
    let mut inputs = history.inputs();
    while let Ok(Some(_)) = inputs.next() {}
    _ = follow_events(&history);
});

/// Without this, nearly every mutation would stop at a checksum and never reach a decoder.
fn repair_checksums(bytes: &mut [u8]) -> Option<()> {
    let mut offset = PREAMBLE;
    loop {
        let (head, rest) = bytes.get_mut(offset..)?.split_first_chunk_mut::<HEAD>()?;
        let stored = rest.get(..u32::from_le_bytes(*head[4..].first_chunk()?) as usize)?;
        head[40..44].copy_from_slice(&crc32fast::hash(stored).to_le_bytes());
        let seal = crc32fast::hash(&[&(offset as u64).to_le_bytes(), &head[..44]].concat());
        head[44..].copy_from_slice(&seal.to_le_bytes());
        offset += HEAD + stored.len();
    }
}

fn follow_events(history: &History) -> Result<Checkpoint, Error> {
    let names = history.names().unwrap_or_default();
    let (mut checkpoint, mut events) = history.events_from(Position { point: 1 << 20, ordinal: 0 })?;
    while let Some(batch) = events.next()? {
        checkpoint.advance(batch, &names);
        batch.events.iter().for_each(|event| _ = names.field_of(event.subject()));
    }
    Ok(checkpoint)
}
