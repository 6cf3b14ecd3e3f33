//! Turns events into a block's payload.

use super::Differences;
use super::changes::Changes;
use super::operands::{Holders, Operands, is_storable};
use super::path::Path;
use crate::ThreadId;
use crate::bulk::{Aligned, Marks, Places, STRETCH, Stretch};
use crate::format::wire::Put;

/// A block is full at this many bytes. Each block learns the program anew, so smaller ones cost space.
const FULL_SIZE: usize = 1 << 20;
/// A block is also full at this many events, which bounds what a kill loses and what a seek must read.
const FULL_LEN: usize = 2 << 20;

/// Collects the events of one block. Its buffers are boxed one by one, since a JVM's threads can have small stacks.
pub struct Encoder {
    payload: Vec<u8>,
    len: usize,
    path: Box<Path>,
    operands: Operands,
    changes: Box<Changes>,
    differences: Box<Aligned<Differences>>,
    marks: Marks,
    places: Box<[Places; 2]>,
}

impl Encoder {
    pub fn new() -> Encoder {
        Encoder {
            payload: Vec::new(),
            len: 0,
            path: Box::new(Path::new()),
            operands: Operands::new(),
            changes: Box::new(Changes::new()),
            differences: Box::new(Aligned([0; 3 * STRETCH])),
            marks: Marks::default(),
            places: Default::default(),
        }
    }

    /// How many events the block has, `Point`s included.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.payload.len() >= FULL_SIZE || self.len >= FULL_LEN
    }

    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// Appends a stretch of at least one event.
    pub fn push(&mut self, thread: ThreadId, stretch: Stretch) {
        debug_assert_eq!(stretch.events.iter().find(|event| !is_storable(event)), None);
        let Stretch { events, columns } = stretch;
        self.len += events.len();
        self.payload.put_number(thread);
        self.payload.put_number(events.len() as u64);
        self.path.encode(stretch, &mut self.payload);
        let holders = Holders::find(&columns.codes, events.len(), &mut self.marks, &mut self.places);
        self.operands.subtract(&holders, events, &mut self.differences);
        let count = holders.differences();
        self.changes.encode(&self.differences, count, &mut self.places[0], &mut self.payload);
    }

    /// Starts a new block.
    pub fn clear(&mut self) {
        self.payload.clear();
        self.len = 0;
        self.path.forget();
        self.operands.forget();
        self.changes.forget();
    }
}
