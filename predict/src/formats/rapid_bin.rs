//! RAPID's binary format: a header, and a big-endian word for each event.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::names::Names;
use super::rapid::Reading;
use super::tidy::Operation;

/// The numbers of threads, locks and variables come before that of the events.
const COUNTS: usize = 2 + 4 + 4;
const EVENTS_PER_READ: u64 = 1 << 13;
/// Numbers below this are looked up in a table.
const DENSE: u64 = 1 << 26;

/// Numbers a kind of thing anew, since the file may leave gaps, and names each as `V12`.
struct Renumbering {
    letter: char,
    /// Each new number plus one.
    known: Vec<u32>,
}

impl Renumbering {
    #[inline]
    fn number(&mut self, old: u64, names: &mut Names) -> u32 {
        if let Some(new) = self.known.get(old as usize).and_then(|known| known.checked_sub(1)) {
            return new;
        }
        let name = format!("{}{old}", self.letter);
        let new = names.number(name.as_bytes(), name.len());
        if old < DENSE {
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
    let mut numbers = ['T', 'L', 'V'].map(|letter| Renumbering { letter, known: Vec::new() });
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
