//! Gathers events into blocks, and puts checkpoints between them.

use std::io;
use std::sync::Arc;

use super::sink::Sink;
use crate::bulk::{Columns, STRETCH, Stretch};
use crate::checkpoint::Follower;
use crate::format::block::{BlockType, Label, MAX_PAYLOAD, Packed};
use crate::format::checkpoint;
use crate::format::events::Encoder;
use crate::{Batch, Checkpoint, Names};

/// A checkpoint is due after this many events for each of its entries. An entry takes about two bytes, so
/// checkpoints cost a few percent of the file however deep the stacks are and however many the threads.
const EVENTS_PER_ENTRY: usize = 128;
/// The cost of a checkpoint without threads, counted in entries.
const EMPTY_ENTRIES: usize = 32;

/// Writes a history's events. They reach the file a block at a time, and when this is flushed or dropped.
pub struct EventWriter {
    sink: Arc<Sink>,
    encoder: Encoder,
    /// The label of the block that the encoder holds, but for its count of events.
    label: Label,
    now: Checkpoint,
    follower: Box<Follower>,
    columns: Box<Columns>,
    events_since_checkpoint: usize,
}

impl EventWriter {
    pub(super) fn new(sink: Arc<Sink>) -> EventWriter {
        let (label, now) = (BlockType::EVENTS.into(), Checkpoint::default());
        EventWriter {
            sink,
            encoder: Encoder::new(),
            label,
            now,
            follower: Box::new(Follower::new()),
            columns: Box::default(),
            events_since_checkpoint: 0,
        }
    }

    /// Appends events. `names` must hold the classes that they refer to. Parts that an event's kind does not use
    /// must be 0, and are not stored.
    pub fn push(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        for events in batch.events.chunks(STRETCH) {
            if self.encoder.len() == 0 {
                self.start_block(names)?;
            }
            let stretch = Stretch::new(events, &mut self.columns);
            self.encoder.push(batch.thread, stretch);
            self.follower.advance(&mut self.now, batch.thread, stretch, names);
            if self.encoder.is_full() {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Ends the current block and writes it. Short blocks compress badly, so do this seldom.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.encoder.len() == 0 {
            return Ok(());
        }
        self.events_since_checkpoint += self.encoder.len();
        let events = (self.now.events_before - self.label.events_before) as u32;
        let block = Packed::compressed(Label { events, ..self.label }, self.encoder.payload());
        self.encoder.clear();
        self.sink.append(block?)
    }

    /// Flushes, and marks the history as lacking the events that follow. Push none afterwards.
    pub fn stop_early(&mut self) -> io::Result<()> {
        self.flush()?;
        self.sink.append(Packed::plain(BlockType::EVENTS_STOP, &self.now.events_before.to_le_bytes())?)
    }

    fn start_block(&mut self, names: &Names) -> io::Result<()> {
        self.follower.settle(&mut self.now, names);
        let Checkpoint { position, events_before, threads } = &self.now;
        self.label = Label { position: *position, events_before: *events_before, ..self.label };

        let entries = threads.values().map(|thread| 2 + thread.stack.frames.len() + 2 * thread.entered.len());
        let is_due = |entries| self.events_since_checkpoint >= EVENTS_PER_ENTRY * (EMPTY_ENTRIES + entries);
        // The first test spares most blocks a walk over every thread.
        if is_due(2 * threads.len()) && is_due(entries.sum()) {
            self.events_since_checkpoint = 0;
            let payload = checkpoint::encode(threads);
            // Checkpoints only make seeking faster, so one that no block can hold is left out.
            if payload.len() <= MAX_PAYLOAD {
                let label = Label { block_type: BlockType::CHECKPOINT, ..self.label };
                self.sink.append(Packed::compressed(label, &payload)?)?;
            }
        }
        Ok(())
    }
}

impl Drop for EventWriter {
    fn drop(&mut self) {
        _ = self.flush();
    }
}
