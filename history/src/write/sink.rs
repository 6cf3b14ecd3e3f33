//! The end of the file, where all of a history's writers append their blocks.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use parking_lot::Mutex;

use super::mapping::Mapping;
use crate::Ending;
use crate::format::block::{BlockType, Head, Label, Packed};
use crate::format::index::IndexBuilder;
use crate::format::preamble;

/// Blocks arrive compressed, so the lock is held only for the write.
pub struct Sink {
    file: File,
    state: Mutex<State>,
}

struct State {
    blocks: IndexBuilder,
    open_journals: usize,
    phase: Phase,
}

enum Phase {
    Writing,
    /// A block may be torn, and no reader could find those after it.
    Failed(io::Error),
    Finished,
}

impl Sink {
    /// Starts a history in an empty file.
    pub fn new(file: File) -> io::Result<Sink> {
        file.write_all_at(&preamble::encode(), 0)?;
        let state = State { blocks: IndexBuilder::new(), open_journals: 0, phase: Phase::Writing };
        Ok(Sink { file, state: Mutex::new(state) })
    }

    pub fn append(&self, block: Packed) -> io::Result<()> {
        self.state.lock().append(&self.file, block)
    }

    pub fn is_writing(&self) -> bool {
        self.state.is_locked()
    }

    /// Appends a journal for blocks of the type `stream`, and maps its payload.
    pub fn open_journal(&self, stream: BlockType, size: usize) -> io::Result<Mapping> {
        let label = Label { stream, is_checked: true, ..BlockType::JOURNAL.into() };
        let block = Packed::plain(label, &vec![0; size])?;
        let mut state = self.state.lock();
        let offset = state.blocks.index.end;
        reserve(&self.file, offset, block.head.block_size())?;
        state.append(&self.file, block)?;
        state.open_journals += 1;
        Mapping::new(&self.file, offset + Head::SIZE as u64, size)
    }

    /// Notes that a journal is all zeros again, as its checksum says.
    pub fn close_journal(&self) {
        self.state.lock().open_journals -= 1;
    }

    pub fn finish(&self, ending: Ending) -> io::Result<()> {
        let mut state = self.state.lock();
        if state.open_journals > 0 && matches!(state.phase, Phase::Writing) {
            return Err(io::Error::other("a history cannot be finished before its journals are closed"));
        }
        let index = &state.blocks.index;
        let trailer = Packed::plain(BlockType::TRAILER, &index.end.to_le_bytes())?;
        let index = Packed::compressed(BlockType::INDEX, &index.encode(ending))?;
        state.append(&self.file, index)?;
        state.append(&self.file, trailer)?;
        state.phase = Phase::Finished;
        Ok(())
    }
}

impl State {
    fn append(&mut self, file: &File, mut block: Packed) -> io::Result<()> {
        match &self.phase {
            Phase::Writing => {}
            Phase::Failed(error) => return Err(copy_of(error)),
            Phase::Finished => return Ok(()),
        }
        let (label, index) = (block.head.label, &self.blocks.index);
        let has_position = [BlockType::EVENTS, BlockType::CHECKPOINT].contains(&label.block_type);
        if has_position && label.events_before != index.events {
            return Err(io::Error::other("a history's events must come from one writer"));
        }
        file.write_all_at(block.place(index.end), index.end)
            .inspect_err(|error| self.phase = Phase::Failed(copy_of(error)))?;
        self.blocks.push(&block.head);
        Ok(())
    }
}

/// Claims disk space now, since a store through a mapping could report a full disk only as a SIGBUS.
fn reserve(file: &File, offset: u64, len: u64) -> io::Result<()> {
    use rustix::fs::{FallocateFlags, fallocate};
    use rustix::io::{Errno, retry_on_intr};
    match retry_on_intr(|| fallocate(file, FallocateFlags::empty(), offset, len)) {
        // The zeros that are written next claim the space as well as such a file system allows.
        Err(errno) if [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::INVAL].contains(&errno) => {
            Ok(())
        }
        result => Ok(result?),
    }
}

/// `io::Error` is not `Clone`.
pub fn copy_of(error: &io::Error) -> io::Error {
    error
        .raw_os_error()
        .map_or_else(|| io::Error::new(error.kind(), error.to_string()), io::Error::from_raw_os_error)
}
