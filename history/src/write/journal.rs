//! A stream of records that loses nothing when the process is killed.

use std::io;
use std::sync::Arc;

use super::mapping::Mapping;
use super::sink::{Sink, copy_of};
use crate::format::block::{BlockType, Packed};
use crate::format::journal::State;
use crate::format::wire::Filler;

/// Collects records in a mapped part of the file, and moves them to a block when it is full.
///
/// `C` is the codec's state, which starts anew with each block.
pub struct Journal<C: Default> {
    sink: Arc<Sink>,
    stream: BlockType,
    mapping: Mapping,
    state: State,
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
        Ok(Journal {
            sink: sink.clone(),
            stream,
            mapping: sink.open_journal(stream, size)?,
            state: State::default(),
            codec: C::default(),
            phase: Phase::Open,
        })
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
        let mut filler = Filler { room: self.mapping.records(), len: self.state.len as usize };
        encode(&mut self.codec, &mut filler);
        if filler.len > filler.room.len() {
            return Err(filler.len - self.state.len as usize);
        }
        self.state.len = filler.len as u32;
        self.mapping.commit(self.state);
        Ok(())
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
        match &self.mapping.records()[..self.state.len as usize] {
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
        self.codec = C::default();
        self.state = State { len: 0, blocks_before: self.state.blocks_before.wrapping_add(1) };
        self.mapping.commit(self.state);
        Ok(())
    }

    /// If the last block cannot be written, its records stay in the journal, where readers find them.
    pub fn close(&mut self) -> io::Result<()> {
        if !matches!(self.phase, Phase::Closed) {
            self.phase = Phase::Closed;
            self.flush()?;
            self.mapping.commit(State::default());
            self.mapping.records().fill(0);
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
