//! Turns a block's payload back into events.

use std::ops::Range;

use super::dictionary::{self, Entry, WIDE};
use super::widths::LAYOUTS;
use super::{PASS, PASS_BYTES, Parts, Places, Room, Run};
use crate::Event;
use crate::error::Flaw;
use crate::format::wire::{Cursor, take_step};

const MISMATCH: Flaw = Flaw::Damaged("a block's columns do not match its events");

/// The unread events of one block.
pub struct Decoder {
    /// Padded, so that a [`Room`] starts at every byte of every column.
    payload: Vec<u8>,
    /// Indexed by code, as `latest` is.
    entries: Vec<Entry>,
    latest: Vec<Parts>,
    run: Run,
    /// The runs after `run`.
    runs: Column,
    codes: Column,
    widths: Column,
    /// The steps of indexes, objects and values.
    steps: [Column; 3],
    wide: Places,
}

/// The unread part of a column, as offsets in the payload.
type Column = Range<usize>;

/// Moves past `len` bytes of `column`, and says where they are.
#[inline]
fn consume(column: &mut Column, len: usize) -> Result<Range<usize>, Flaw> {
    if len > column.len() {
        return Err(MISMATCH);
    }
    column.start += len;
    Ok(column.start - len..column.start)
}

impl Decoder {
    pub fn new(mut payload: Vec<u8>) -> Result<Decoder, Flaw> {
        let mut from = Cursor(&payload);
        let entries = dictionary::decode(from.bytes()?)?;
        let mut column = || {
            let len = from.bytes()?.len();
            let end = payload.len() - from.0.len();
            Ok(end - len..end)
        };
        let (runs, codes, widths, steps) =
            (column()?, column()?, column()?, [column()?, column()?, column()?]);
        payload.reserve_exact(size_of::<Room>());
        payload.resize(payload.len() + size_of::<Room>(), 0);
        let latest = vec![[0; 3]; entries.len()];
        Ok(Decoder {
            payload,
            entries,
            latest,
            run: Run::default(),
            runs,
            codes,
            widths,
            steps,
            wide: [0; PASS],
        })
    }

    /// How many events are left, `Point`s included.
    pub fn len(&self) -> usize {
        self.codes.len() / 2
    }

    /// Fills `events`, which must be no longer than [`len`](Self::len), and appends their runs to `runs`.
    pub fn read(&mut self, events: &mut [Event], runs: &mut Vec<Run>) -> Result<(), Flaw> {
        self.take_runs(events.len(), runs)?;
        for events in events.chunks_mut(PASS) {
            let wide_count = self.take_codes(events)?;
            self.take_steps(events, wide_count)?;
        }
        let mut columns = [&self.runs, &self.codes, &self.widths].into_iter().chain(&self.steps);
        let is_spent = self.run.len == 0 && columns.all(Range::is_empty);
        if self.len() == 0 && !is_spent { Err(MISMATCH) } else { Ok(()) }
    }

    fn take_runs(&mut self, mut events: usize, runs: &mut Vec<Run>) -> Result<(), Flaw> {
        let mut from = Cursor(&self.payload[self.runs.clone()]);
        while events > 0 {
            while self.run.len == 0 {
                self.run = Run { thread: from.number()?, len: from.number()? };
            }
            let len = self.run.len.min(events);
            runs.push(Run { len, ..self.run });
            self.run.len -= len;
            events -= len;
        }
        self.runs.start = self.runs.end - from.0.len();
        Ok(())
    }

    /// Fills `events` as if all were bare, lists those that are wide and counts them.
    fn take_codes(&mut self, events: &mut [Event]) -> Result<usize, Flaw> {
        let (entries, codes) =
            (&self.entries[..], &self.payload[consume(&mut self.codes, 2 * events.len())?]);
        let mut wide_count = 0;
        for (place, (event, &code)) in events.iter_mut().zip(codes.as_chunks().0).enumerate() {
            let &Entry { tag, shape } = entries.get(usize::from(u16::from_le_bytes(code))).ok_or(MISMATCH)?;
            *event = Event { tag, index: 0, object: 0, value: shape.into() };
            self.wide[wide_count % PASS] = place as u8;
            wide_count += usize::from(shape == WIDE);
        }
        Ok(wide_count)
    }

    /// Completes the events that `take_codes` has just listed.
    fn take_steps(&mut self, events: &mut [Event], wide_count: usize) -> Result<(), Flaw> {
        let codes = &self.payload[..self.codes.start].as_rchunks().1;
        let (latest, codes) = (&mut self.latest[..], &codes[codes.len() - events.len()..]);
        let widths = &self.payload[consume(&mut self.widths, wide_count)?];
        let room = |steps: &Column| self.payload[steps.start..].first_chunk().expect("the payload is padded");
        let (rooms, mut used): ([&Room; 3], _) = (self.steps.each_ref().map(room), [0; 3]);
        for (&place, &widths) in self.wide.iter().zip(widths) {
            let parts = &mut latest[usize::from(u16::from_le_bytes(codes[usize::from(place)]))];
            let layout = &LAYOUTS[usize::from(widths)];
            for part in 0..3 {
                let word = rooms[part][used[part] % PASS_BYTES..].first_chunk().expect("a word fits");
                parts[part] = take_step(parts[part], u64::from_le_bytes(*word) & layout.masks[part]);
                used[part] += usize::from(layout.widths[part]);
            }
            let event = &mut events[usize::from(place)];
            (event.index, event.object, event.value) = (parts[0] as u32, parts[1], parts[2]);
        }
        self.steps.iter_mut().zip(used).try_for_each(|(steps, used)| consume(steps, used).map(drop))
    }
}
