//! Reads events, decoding ahead on a thread of its own.
//!
//! A few buffers go round between the two threads: the worker fills them, and the reader lends them out as
//! batches and sends them back. When either side lets go of its channels, the other stops.

use std::thread::{self, JoinHandle};
use std::{mem, panic};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::blocks::Blocks;
use crate::bulk::STRETCH;
use crate::error::Flaw;
use crate::format::events::Decoder;
use crate::format::wire::Cursor;
use crate::{Batch, Error, Event, ThreadId};

const BUFFERS: usize = 4;
/// Few enough to stay in the cache, and enough to make up for waking a thread.
const EVENTS_PER_BUFFER: usize = 8192;

#[derive(Default)]
struct Buffer {
    events: Vec<Event>,
    runs: Vec<Run>,
}

/// A count of consecutive events of one thread.
#[derive(Clone, Copy)]
struct Run {
    thread: ThreadId,
    len: usize,
}

impl Buffer {
    /// Takes as many stretches as are sure to fit.
    fn fill(&mut self, decoder: &mut Decoder, from: &mut Cursor) -> Result<(), Flaw> {
        self.events.resize(EVENTS_PER_BUFFER, Event::default());
        self.runs.clear();
        let mut len = 0;
        while let Some(room) = self.events[len..].first_chunk_mut::<STRETCH>()
            && !from.0.is_empty()
        {
            let Batch { thread, events } = decoder.read(from, room)?;
            len += events.len();
            match self.runs.last_mut() {
                Some(run) if run.thread == thread => run.len += events.len(),
                _ => self.runs.push(Run { thread, len: events.len() }),
            }
        }
        Ok(())
    }
}

/// Reads a history's events, in order. Ends after its first error.
pub struct EventReader {
    filled: Receiver<Buffer>,
    spent: Sender<Buffer>,
    /// `None` once its result has been reported.
    worker: Option<Result<JoinHandle<Result<(), Error>>, Error>>,
    buffer: Buffer,
    next_run: usize,
    next_event: usize,
}

impl EventReader {
    pub(super) fn new(blocks: Blocks) -> EventReader {
        let (to_reader, filled) = bounded(BUFFERS);
        let (spent, from_reader) = bounded(BUFFERS);
        // The reader holds the last one.
        for _ in 1..BUFFERS {
            _ = spent.send(Buffer::default());
        }
        let contents = blocks.contents.clone();
        let worker = thread::Builder::new()
            .name("wiretap-decoder".into())
            .spawn(move || decode_ahead(blocks, &from_reader, &to_reader))
            .map_err(|error| contents.file.error(error));
        EventReader {
            filled,
            spent,
            worker: Some(worker),
            buffer: Buffer::default(),
            next_run: 0,
            next_event: 0,
        }
    }

    /// The next events, at least one; `None` at the end. Batches need not be split as they were when written.
    #[expect(clippy::should_implement_trait, reason = "the batch borrows from the reader")]
    #[inline]
    pub fn next(&mut self) -> Result<Option<Batch<'_>>, Error> {
        if self.next_run == self.buffer.runs.len() && !self.swap_buffer()? {
            return Ok(None);
        }
        let Run { thread, len } = self.buffer.runs[self.next_run];
        let events = &self.buffer.events[self.next_event..][..len];
        self.next_run += 1;
        self.next_event += len;
        Ok(Some(Batch { thread, events }))
    }

    /// Trades the spent buffer for a filled one, if there is one.
    fn swap_buffer(&mut self) -> Result<bool, Error> {
        (self.next_run, self.next_event) = (0, 0);
        _ = self.spent.send(mem::take(&mut self.buffer));
        if let Ok(buffer) = self.filled.recv() {
            self.buffer = buffer;
            return Ok(true);
        }
        if let Some(worker) = self.worker.take() {
            worker?.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        }
        Ok(false)
    }
}

fn decode_ahead(blocks: Blocks, spent: &Receiver<Buffer>, filled: &Sender<Buffer>) -> Result<(), Error> {
    let contents = blocks.contents.clone();
    let file = &contents.file;
    let mut decoder = Decoder::new();
    for block in blocks {
        let block = block?;
        let payload = file.payload(&block)?;
        let mut from = Cursor(&payload);
        decoder.clear();
        while !from.0.is_empty() {
            let Ok(mut buffer) = spent.recv() else { return Ok(()) };
            file.locate(&block, buffer.fill(&mut decoder, &mut from))?;
            if filled.send(buffer).is_err() {
                return Ok(());
            }
        }
    }
    Ok(())
}
