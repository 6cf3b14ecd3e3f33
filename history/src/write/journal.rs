//! A stream of records that loses nothing when the process is killed.

use std::io;
use std::sync::Arc;

use crc32fast::Hasher;

use super::mapping::Mapping;
use super::sink::{Sink, copy_of};
use crate::format::block::{BlockType, Packed};
use crate::format::journal::{FIRST_RECORD, State};
use crate::format::wire::Filler;

/// Collects records in a mapped part of the file, and moves them to a block when it is full.
///
/// `C` is the codec's state, which starts anew with each block.
pub struct Journal<C: Default> {
    sink: Arc<Sink>,
    stream: BlockType,
    mapping: Mapping,
    /// How many blocks the stream has.
    blocks: u32,
    /// The length of the body, and its checksum so far.
    len: usize,
    hasher: Hasher,
    codec: C,
    phase: Phase,
}

enum Phase {
    Open,
    /// A record was lost, and any after it would mislead a replay.
    Failed(io::Error),
    Closed,
}

impl<C: Default> Journal<C> {
    pub fn new(sink: &Arc<Sink>, stream: BlockType, size: usize) -> io::Result<Journal<C>> {
        let mut journal = Journal {
            sink: sink.clone(),
            stream,
            mapping: sink.open_journal(stream, size)?,
            blocks: 0,
            len: 0,
            hasher: Hasher::new(),
            codec: C::default(),
            phase: Phase::Open,
        };
        journal.restart();
        Ok(journal)
    }

    /// Appends the record that `encode` writes.
    #[inline]
    pub fn push(&mut self, encode: impl Fn(&mut C, &mut Filler)) -> io::Result<()> {
        match &self.phase {
            Phase::Open => {}
            Phase::Failed(error) => return Err(copy_of(error)),
            Phase::Closed => return Ok(()),
        }
        if self.try_push(&encode).is_ok() {
            return Ok(());
        }
        self.overflow(&encode).inspect_err(|error| self.phase = Phase::Failed(copy_of(error)))
    }

    /// Encodes the record in place, and commits it if it fits. Otherwise says how long it is.
    #[inline]
    fn try_push(&mut self, encode: &impl Fn(&mut C, &mut Filler)) -> Result<(), usize> {
        let mut filler = Filler { room: self.mapping.body(), len: self.len };
        encode(&mut self.codec, &mut filler);
        let Filler { room, len } = filler;
        if len > room.len() {
            return Err(len - self.len);
        }
        self.commit(len);
        Ok(())
    }

    /// Lets the body grow to `len`.
    #[inline]
    fn commit(&mut self, len: usize) {
        self.hasher.update(&self.mapping.body()[self.len..len]);
        self.len = len;
        self.mapping.commit(State { len: len as u32, checksum: self.hasher.clone().finalize() });
    }

    /// Starts a body with no records. The old one is given up first, since no byte that counts may change.
    fn restart(&mut self) {
        self.mapping.commit(State::default());
        (self.codec, self.len) = (C::default(), 0);
        self.hasher.reset();
        self.mapping.body()[..FIRST_RECORD].copy_from_slice(&self.blocks.to_le_bytes());
        self.commit(FIRST_RECORD);
    }

    #[cold]
    fn overflow(&mut self, encode: &impl Fn(&mut C, &mut Filler)) -> io::Result<()> {
        self.flush()?;
        let Err(len) = self.try_push(encode) else { return Ok(()) };
        let mut oversized = vec![0; len];
        encode(&mut C::default(), &mut Filler { room: &mut oversized, len: 0 });
        self.append(Packed::compressed(self.stream, &oversized)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.codec = C::default();
        match &self.mapping.body()[FIRST_RECORD..self.len] {
            [] => Ok(()),
            records => {
                let block = Packed::compressed(self.stream, records)?;
                self.append(block)
            }
        }
    }

    /// A kill inside the write leaves a torn block, which readers ignore, and the journal as it was. A kill
    /// after it leaves one more block than the journal expects, and readers ignore the journal.
    fn append(&mut self, block: Packed) -> io::Result<()> {
        self.sink.append(block)?;
        self.blocks = self.blocks.wrapping_add(1);
        self.restart();
        Ok(())
    }

    /// If the last block cannot be written, its records stay in the journal, where readers find them.
    pub fn close(&mut self) -> io::Result<()> {
        if !matches!(self.phase, Phase::Closed) {
            self.phase = Phase::Closed;
            self.flush()?;
            self.mapping.commit(State::default());
            self.mapping.body().fill(0);
            self.sink.close_journal();
        }
        Ok(())
    }
}

impl<C: Default> Drop for Journal<C> {
    fn drop(&mut self) {
        _ = self.close();
    }
}
