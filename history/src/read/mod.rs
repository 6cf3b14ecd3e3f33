//! Reading a history, whether it is finished or cut.

mod blocks;
mod contents;
mod events;
mod file;
mod records;
mod sections;
mod turns;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

pub use events::EventReader;
pub use records::{InputReader, ScheduleReader};
pub use sections::Section;
pub use turns::Turns;

use crate::format::block::BlockType;
use crate::format::{class, kept, note};
use crate::{Checkpoint, Ending, Error, Header, Kept, Names, Note, Position};
use blocks::Blocks;
use contents::Contents;
use file::HistoryFile;
use records::Records;

/// An open history. Its readers are independent of it and of each other.
#[derive(Clone, Debug)]
pub struct History {
    contents: Arc<Contents>,
}

impl History {
    /// Opens a history, or the one in a folder. A cut history is read up to its last whole block.
    pub fn open(path: &Path) -> Result<History, Error> {
        History::read(HistoryFile::open(crate::file_in(path))?)
    }

    /// Reads a file that is open already, and that errors call `name`.
    pub(crate) fn of_file(file: File, name: &Path) -> Result<History, Error> {
        History::read(HistoryFile::new(file, name.into())?)
    }

    fn read(file: HistoryFile) -> Result<History, Error> {
        Ok(History { contents: Arc::new(Contents::read(file)?) })
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.contents.file.path
    }

    /// What was known about the run before it started.
    pub fn header(&self) -> &Header {
        &self.contents.header
    }

    /// The file's size in bytes when it was opened.
    pub fn size(&self) -> u64 {
        self.contents.file.size
    }

    /// How many of those bytes are blocks of inputs.
    pub fn size_of_inputs(&self) -> Result<u64, Error> {
        self.size_of(BlockType::INPUTS)
    }

    /// How many of those bytes are blocks of kept files.
    pub fn size_of_kept(&self) -> Result<u64, Error> {
        self.size_of(BlockType::KEPT)
    }

    fn size_of(&self, block_type: BlockType) -> Result<u64, Error> {
        self.blocks(block_type).map(|block| Ok(block?.head.block_size())).sum()
    }

    /// How the run ended; `None` if the history is cut.
    pub fn ending(&self) -> Option<Ending> {
        self.contents.ending
    }

    /// How many events the history holds, `Point`s not counted.
    pub fn event_count(&self) -> u64 {
        self.contents.index.events
    }

    /// Whether the run had more events than these, which were left out on purpose. It still replays to its end.
    pub fn has_first_events_only(&self) -> bool {
        self.contents.index.types() & BlockType::EVENTS_STOP.bit() != 0
    }

    /// Reads the classes.
    pub fn names(&self) -> Result<Names, Error> {
        let mut classes = Records::<()>::new(&self.contents, BlockType::CLASSES);
        let mut names = Names::default();
        while let Some(class) = classes.next(|(), from| class::decode(from))? {
            names.push(Arc::new(class));
        }
        Ok(names)
    }

    /// Reads the notes, but for those that only later releases know.
    pub fn notes(&self) -> Result<Vec<Note>, Error> {
        let mut records = Records::<()>::new(&self.contents, BlockType::NOTES);
        let mut notes = Vec::new();
        while let Some(note) = records.next(|(), from| note::decode(from))? {
            notes.extend(note);
        }
        Ok(notes)
    }

    /// Gives `visit` the records of the kept files, but for those that only later releases know.
    pub fn kept(&self, mut visit: impl FnMut(Kept)) -> Result<(), Error> {
        let mut records = Records::<()>::new(&self.contents, BlockType::KEPT);
        while let Some(record) = records.next(|(), from| kept::decode(from))? {
            record.map(&mut visit);
        }
        Ok(())
    }

    /// Starts reading the hand-overs.
    pub fn schedule(&self) -> ScheduleReader {
        ScheduleReader(Records::new(&self.contents, BlockType::SCHEDULE))
    }

    /// Starts reading the hand-overs in step with the events.
    pub fn turns(&self) -> Turns {
        Turns::new(self.schedule())
    }

    /// Starts reading the inputs.
    pub fn inputs(&self) -> InputReader {
        InputReader(Records::new(&self.contents, BlockType::INPUTS))
    }

    /// Starts reading the events.
    pub fn events(&self) -> EventReader {
        EventReader::new(self.blocks(BlockType::EVENTS))
    }

    /// The nearest checkpoint at or before `position`, and the events after that checkpoint.
    /// [`Checkpoint::advance`] takes it the rest of the way.
    pub fn events_from(&self, position: Position) -> Result<(Checkpoint, EventReader), Error> {
        let mut nearest = None;
        if let Some(span) = self.contents.index.span_of_checkpoint(position) {
            for block in self.blocks(BlockType::CHECKPOINT).starting_at(span) {
                match block? {
                    block if block.head.label.position <= position => nearest = Some(block),
                    _ => break,
                }
            }
        }
        let rest = Section::to_the_end(&self.contents, nearest);
        Ok((rest.checkpoint()?, rest.events()))
    }

    /// The stretches of events between checkpoints, in order. There is at least one.
    pub fn sections(&self) -> Result<Vec<Section>, Error> {
        Section::all(&self.contents)
    }

    /// Checks every checksum that [`open`](Self::open) and [`events`](Self::events) do not.
    pub fn verify(&self) -> Result<(), Error> {
        let unchecked = BlockType::EVENTS.bit() | self.ending().map_or(BlockType::JOURNAL.bit(), |_| 0);
        Blocks::new(&self.contents, !unchecked).try_for_each(|block| self.contents.file.verify(&block?))
    }

    fn blocks(&self, block_type: BlockType) -> Blocks {
        Blocks::new(&self.contents, block_type.bit())
    }
}
