//! Turns events into a block's payload.

use std::mem;

use super::control::{self, FIRST_WIDE, NEW_TAG, TAKEN};
use super::model::{Context, Model};
use super::{Run, WORD};
use crate::format::wire::{Put, step};
use crate::{Batch, Event};

/// A block is full at this many bytes. Each block learns the program anew, so smaller ones cost space.
const FULL: usize = 1 << 20;

/// Collects the events of one block.
pub struct Encoder {
    model: Model,
    context: Context,
    /// The runs before `run`.
    runs: Vec<u8>,
    run: Run,
    controls: Vec<u8>,
    /// The tags, then the corrections to indexes, objects and values.
    columns: [Column; 4],
}

/// Bytes with room after them, so that a whole word can be written and only some of it kept.
#[derive(Default)]
struct Column {
    buffer: Vec<u8>,
    len: usize,
}

impl Column {
    /// The room for this many more words.
    #[inline]
    fn room(&mut self, words: usize) -> &mut [u8] {
        let end = self.len + words * WORD;
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.len..]
    }
}

/// Writes the low `width` bytes of `word`, without a branch on the width.
#[inline]
fn put(room: &mut &mut [u8], word: u64, width: u8) {
    room[..WORD].copy_from_slice(&word.to_le_bytes());
    *room = &mut mem::take(room)[usize::from(width).min(WORD)..];
}

impl Encoder {
    /// The most events to push between two looks at [`is_full`](Self::is_full). So many fit the first-level cache.
    pub const MAX_BATCH: usize = 1020;

    pub fn new() -> Encoder {
        Encoder {
            model: Model::new(),
            context: Context::default(),
            runs: Vec::new(),
            run: Run::default(),
            controls: Vec::new(),
            columns: Default::default(),
        }
    }

    /// How many events the block has, `Point`s included.
    pub fn len(&self) -> usize {
        self.controls.len()
    }

    pub fn is_full(&self) -> bool {
        self.size() >= FULL
    }

    fn size(&self) -> usize {
        self.runs.len() + self.controls.len() + self.columns.iter().map(|column| column.len).sum::<usize>()
    }

    pub fn push(&mut self, Batch { thread, events }: Batch) {
        if thread != self.run.thread {
            self.end_run();
            self.run.thread = thread;
        }
        self.run.len += events.len();

        let mut context = self.context;
        let [mut tags, mut parts @ ..] = self.columns.each_mut().map(|column| column.room(events.len()));
        let first = self.controls.len();
        self.controls.resize(first + events.len(), 0);
        for (&Event { tag, index, object, value }, control) in events.iter().zip(&mut self.controls[first..])
        {
            let is_new = mem::replace(self.model.successor(context), tag) != tag;
            put(&mut tags, tag.into(), 4 * u8::from(is_new));

            let mut shape = value as u8;
            if u64::from(index) | object | value >> 1 != 0 {
                let [old_index, old_object, old_value] =
                    mem::replace(self.model.latest(tag), [index.into(), object, value]);
                // Indexes step in 32 bits, so that the step fits in four bytes.
                let index_step = step(0, index.wrapping_sub(old_index as u32) as i32 as u64);
                let corrections = [index_step, step(old_object, object), step(old_value, value)];
                shape = FIRST_WIDE;
                for (part, room) in parts.iter_mut().enumerate() {
                    let fit = control::fit(part, corrections[part]);
                    put(room, corrections[part], fit.width);
                    shape += fit.shape;
                }
            }
            *control = shape | (u8::from(is_new) * NEW_TAG);
            context = context.after(tag, shape == TAKEN);
        }
        self.context = context;
        let left = [tags.len(), parts[0].len(), parts[1].len(), parts[2].len()];
        for (column, left) in self.columns.iter_mut().zip(left) {
            column.len = column.buffer.len() - left;
        }
    }

    fn end_run(&mut self) {
        if self.run.len > 0 {
            self.runs.put_number(self.run.thread);
            self.runs.put_number(mem::take(&mut self.run.len) as u64);
        }
    }

    /// The block's payload. The encoder starts a new block.
    pub fn take(&mut self) -> Vec<u8> {
        self.end_run();
        let mut payload = Vec::with_capacity(self.size() + 8 * WORD);
        for bytes in [&mut self.runs, &mut self.controls] {
            payload.put_bytes(&bytes);
            bytes.clear();
        }
        for column in &mut self.columns {
            payload.put_bytes(&column.buffer[..mem::take(&mut column.len)]);
        }
        payload.extend([0; WORD]);
        (self.model, self.context) = (Model::new(), Context::default());
        payload
    }
}
