//! Turns events into a block's payload.

use std::mem;

use super::dictionary::{CODES, Dictionary, Entry, WIDE};
use super::{PASS, PASS_BYTES, Parts, Places, Room, Run, WORD, widths};
use crate::format::wire::{Put, step};
use crate::{Batch, Event};

/// A block is full at this many bytes. Each block learns the program anew, so smaller ones cost space.
const FULL: usize = 2 << 20;

/// Collects the events of one block.
pub struct Encoder {
    dictionary: Dictionary,
    /// Indexed by code.
    latest: Vec<Parts>,
    /// The runs before `run`.
    runs: Vec<u8>,
    run: Run,
    codes: Vec<[u8; 2]>,
    widths: Vec<u8>,
    /// The steps of indexes, objects and values.
    steps: [Steps; 3],
    wide: Places,
}

/// A column with room after it, so that a whole word can be written and only some of it kept.
#[derive(Default)]
struct Steps {
    buffer: Vec<u8>,
    len: usize,
}

impl Steps {
    #[inline]
    fn room(&mut self) -> &mut Room {
        if self.buffer.len() < self.len + size_of::<Room>() {
            self.buffer.resize(self.len + 2 * size_of::<Room>(), 0);
        }
        self.buffer[self.len..].first_chunk_mut().expect("the buffer has just grown")
    }
}

impl Encoder {
    /// The most events to push between two looks at [`is_full`](Self::is_full). They fit the first-level cache.
    pub const MAX_BATCH: usize = 2 * PASS;

    pub fn new() -> Encoder {
        Encoder {
            dictionary: Dictionary::new(),
            latest: Vec::new(),
            runs: Vec::new(),
            run: Run::default(),
            codes: Vec::new(),
            widths: Vec::new(),
            steps: Default::default(),
            wide: [0; PASS],
        }
    }

    /// How many events the block has, `Point`s included.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn is_full(&self) -> bool {
        self.size() >= FULL || self.dictionary.len() + Self::MAX_BATCH > CODES
    }

    fn size(&self) -> usize {
        self.columns().iter().map(|column| column.len()).sum()
    }

    #[inline]
    fn columns(&self) -> [&[u8]; 7] {
        let [indexes, objects, values] = self.steps.each_ref().map(|steps| &steps.buffer[..steps.len]);
        [
            self.dictionary.column(),
            &self.runs,
            self.codes.as_flattened(),
            &self.widths,
            indexes,
            objects,
            values,
        ]
    }

    pub fn push(&mut self, Batch { thread, events }: Batch) {
        if thread != self.run.thread {
            self.end_run();
            self.run.thread = thread;
        }
        self.run.len += events.len();
        for events in events.chunks(PASS) {
            let wide_count = self.put_codes(events);
            if wide_count > 0 {
                self.put_steps(events, wide_count);
            }
        }
    }

    /// Appends the events' codes, lists the wide events and counts them.
    fn put_codes(&mut self, events: &[Event]) -> usize {
        let first = self.codes.len();
        self.codes.resize(first + events.len(), [0; 2]);
        let mut wide_count = 0;
        for (place, (event, code)) in events.iter().zip(&mut self.codes[first..]).enumerate() {
            let entry = Entry::of(event);
            *code = self.dictionary.code(entry).to_le_bytes();
            self.wide[wide_count % PASS] = place as u8;
            wide_count += usize::from(entry.shape == WIDE);
        }
        wide_count
    }

    /// Appends the widths and steps of the events that `put_codes` has just listed.
    fn put_steps(&mut self, events: &[Event], wide_count: usize) {
        self.latest.resize(self.dictionary.len(), [0; 3]);
        let (latest, codes) = (&mut self.latest[..], &self.codes[self.codes.len() - events.len()..]);
        let (rooms, mut used) = (self.steps.each_mut().map(Steps::room), [0; 3]);
        let first = self.widths.len();
        self.widths.resize(first + wide_count, 0);
        for (&place, widths) in self.wide.iter().zip(&mut self.widths[first..]) {
            let Event { index, object, value, .. } = events[usize::from(place)];
            let code = u16::from_le_bytes(codes[usize::from(place)]);
            let old = mem::replace(&mut latest[usize::from(code)], [index.into(), object, value]);
            // Indexes step in 32 bits, so that the step fits in four bytes.
            let index_step = step(0, index.wrapping_sub(old[0] as u32) as i32 as u64);
            let mut bits = 0;
            for (part, step) in
                [index_step, step(old[1], object), step(old[2], value)].into_iter().enumerate()
            {
                let fit = widths::fit(part, step);
                rooms[part][used[part] % PASS_BYTES..][..WORD].copy_from_slice(&step.to_le_bytes());
                used[part] += usize::from(fit.width);
                bits |= fit.bits;
            }
            *widths = bits;
        }
        self.steps.iter_mut().zip(used).for_each(|(steps, used)| steps.len += used);
    }

    fn end_run(&mut self) {
        if self.run.len > 0 {
            self.runs.put_number(self.run.thread);
            self.runs.put_number(mem::take(&mut self.run.len) as u64);
        }
    }

    /// The block's payload. The encoder starts a new block, in the same memory.
    pub fn take(&mut self) -> Vec<u8> {
        self.end_run();
        let columns = self.columns();
        let mut payload = Vec::with_capacity(self.size() + columns.len() * WORD);
        columns.iter().for_each(|column| payload.put_bytes(column));

        self.dictionary = Dictionary::new();
        self.latest.clear();
        self.runs.clear();
        self.codes.clear();
        self.widths.clear();
        self.steps.iter_mut().for_each(|steps| steps.len = 0);
        payload
    }
}
