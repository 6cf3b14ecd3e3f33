//! RAPID's binary format: a header, and a big-endian word for each event.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::names::Names;
use super::rapid::Reading;
use super::tidy::Operation;

/// The numbers of threads, locks and variables come before that of the events.
const COUNTS: usize = 2 + 4 + 4;
const EVENTS_PER_READ: u64 = 1 << 13;
/// A table has at most this many places for each number that is in use, so that one large number costs no memory.
const SPARSENESS: u64 = 64;
const SMALLEST_TABLE: u64 = 1 << 16;
const LARGEST_TABLE: u64 = 1 << 26;

/// Numbers a kind of thing anew, since the file may leave gaps, and names each as `V12`.
struct Renumbering {
    letter: char,
    /// Each new number plus one.
    known: Vec<u32>,
    count: u64,
}

impl Renumbering {
    #[inline]
    fn number(&mut self, old: u64, names: &mut Names) -> u32 {
        if let Some(new) = self.known.get(old as usize).and_then(|known| known.checked_sub(1)) {
            return new;
        }
        let name = format!("{}{old}", self.letter);
        let new = names.number(name.as_bytes(), name.len());
        self.count = self.count.max(u64::from(new) + 1);
        if old < (SPARSENESS * self.count).clamp(SMALLEST_TABLE, LARGEST_TABLE) {
            *crate::walk::entry(&mut self.known, old as u32) = new + 1;
        }
        new
    }
}

pub(super) fn read(mut source: impl Read, reading: &mut Reading) -> Result<()> {
    let mut events = [0; 8];
    source
        .read_exact(&mut [0; COUNTS])
        .and_then(|()| source.read_exact(&mut events))
        .context("its RapidBin header is cut")?;
    let (events, mut index, mut bytes) = (u64::from_be_bytes(events), 0, Vec::new());
    let mut numbers = ['T', 'L', 'V'].map(|letter| Renumbering { letter, known: Vec::new(), count: 0 });
    while index < events {
        let wanted = 8 * EVENTS_PER_READ.min(events - index);
        bytes.clear();
        let got = source.by_ref().take(wanted).read_to_end(&mut bytes)? as u64;
        ensure!(
            got == wanted,
            "its RapidBin header promises {events} events, but it has {}",
            index + got / 8
        );
        for &word in bytes.as_chunks().0 {
            event(u64::from_be_bytes(word), index, &mut numbers, reading)
                .with_context(|| format!("event {index}"))?;
            index += 1;
        }
    }
    ensure!(
        source.read(&mut [0])? == 0,
        "it goes on after the {events} events that its RapidBin header promises"
    );
    Ok(())
}

#[inline]
fn event(
    word: u64,
    index: u64,
    [threads, locks, variables]: &mut [Renumbering; 3],
    reading: &mut Reading,
) -> Result<()> {
    let bits = |lowest: u32, width: u32| word >> lowest & ((1 << width) - 1);
    let operation = match bits(10, 4) {
        0 => Operation::Acquire,
        1 => Operation::Release,
        2 => Operation::Read,
        3 => Operation::Write,
        4 => Operation::Fork,
        5 => Operation::Join,
        8 => Operation::Request,
        // Begin, end and branch.
        6 | 7 | 9 => return Ok(()),
        other => bail!("{other} is no operation of the RapidBin format"),
    };
    let thread = threads.number(bits(0, 10), &mut reading.threads);
    let operand = match operation {
        Operation::Read | Operation::Write => variables.number(bits(14, 34), &mut reading.variables),
        Operation::Fork | Operation::Join => threads.number(bits(14, 34), &mut reading.threads),
        _ => locks.number(bits(14, 34), &mut reading.locks),
    };
    reading.tidy.add(thread, operation, operand, bits(48, 15) as u32, index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_number_keeps_its_name_and_takes_no_table() {
        let (mut numbers, mut names) =
            (Renumbering { letter: 'V', known: vec![], count: 0 }, Names::default());
        assert_eq!([60_000_000, 3, 60_000_000].map(|old| numbers.number(old, &mut names)), [0, 1, 0]);
        assert_eq!((&*names.name(0), numbers.known.len()), ("V60000000", 4));
    }
}
