//! The writers of what must survive a crash: the schedule, the inputs, the notes and the kept files.

use std::io;
use std::sync::Arc;

use super::journal::Journal;
use super::sink::Sink;
use crate::format::block::BlockType;
use crate::format::input::InputCodec;
use crate::format::schedule::ScheduleCodec;
use crate::format::{kept, note};
use crate::{HandOver, Input, Kept, Note};

/// A history's journals. Once `push` has returned, the record outlives the process, however that ends.
///
/// A record may take up to 32 MiB. After a `push` has failed, the later ones on that journal fail too, so that
/// no stream has a gap. Dropping a journal closes it.
pub struct Journals {
    /// Takes the hand-overs.
    pub schedule: ScheduleWriter,
    /// Takes the inputs.
    pub inputs: InputWriter,
    /// Takes the notes.
    pub notes: NoteWriter,
}

impl Journals {
    pub(super) fn new(sink: &Arc<Sink>, size: usize) -> io::Result<Journals> {
        Ok(Journals {
            schedule: ScheduleWriter(Journal::new(sink, BlockType::SCHEDULE, size)?),
            inputs: InputWriter(Journal::new(sink, BlockType::INPUTS, size)?),
            notes: NoteWriter(Journal::new(sink, BlockType::NOTES, size)?),
        })
    }

    /// Closes all three, even if one fails.
    pub fn close(&mut self) -> io::Result<()> {
        self.schedule.close().and(self.inputs.close()).and(self.notes.close())
    }
}

/// The journal of hand-overs.
pub struct ScheduleWriter(Journal<ScheduleCodec>);

impl ScheduleWriter {
    /// Appends a hand-over.
    pub fn push(&mut self, hand_over: &HandOver) -> io::Result<()> {
        self.0.push(|codec, out| codec.encode(hand_over, out))
    }

    /// Moves the last hand-overs to a block. Later pushes are ignored.
    pub fn close(&mut self) -> io::Result<()> {
        self.0.close()
    }
}

/// The journal of inputs.
pub struct InputWriter(Journal<InputCodec>);

impl InputWriter {
    /// Appends an input.
    #[inline]
    pub fn push(&mut self, input: &Input) -> io::Result<()> {
        self.0.push(|codec, out| codec.encode(input, out))
    }

    /// Moves the last inputs to a block. Later pushes are ignored.
    pub fn close(&mut self) -> io::Result<()> {
        self.0.close()
    }
}

/// The journal of notes.
pub struct NoteWriter(Journal<()>);

impl NoteWriter {
    /// Appends a note.
    pub fn push(&mut self, note: &Note) -> io::Result<()> {
        self.0.push(|(), out| note::encode(note, out))
    }

    /// Moves the last notes to a block. Later pushes are ignored.
    pub fn close(&mut self) -> io::Result<()> {
        self.0.close()
    }
}

/// The journal of kept files.
pub struct KeptWriter(Journal<()>);

impl KeptWriter {
    pub(super) fn new(sink: &Arc<Sink>, size: usize) -> io::Result<KeptWriter> {
        Journal::new(sink, BlockType::KEPT, size).map(KeptWriter)
    }

    /// Appends a record.
    pub fn push(&mut self, record: &Kept) -> io::Result<()> {
        self.0.push(|(), out| kept::encode(record, out))
    }

    /// Moves the last records to a block. Later pushes are ignored.
    pub fn close(&mut self) -> io::Result<()> {
        self.0.close()
    }
}
