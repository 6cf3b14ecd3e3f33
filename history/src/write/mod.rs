//! Writing a history while its program runs.

mod events;
mod journal;
mod mapping;
mod sink;
mod streams;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

pub use events::EventWriter;
pub use streams::{InputWriter, Journals, KeptWriter, NoteWriter, ScheduleWriter};

use crate::format::block::{BlockType, Packed};
use crate::format::{class, header};
use crate::{Class, Ending, Header};
use sink::Sink;

/// The size of each journal's payload.
const JOURNAL_SIZE: usize = 16 << 10;
const KEPT_JOURNAL_SIZE: usize = if cfg!(test) { 64 } else { 32 << 10 };
/// A block of classes ends with the class that takes it past this size.
const CLASS_BLOCK_SIZE: usize = 256 << 10;

/// A history that is being written. Clones write to the same file, from any thread.
///
/// Once a write to the file has failed, every later one fails too, and the history stays readable as a cut one.
#[derive(Clone)]
pub struct Writer {
    sink: Arc<Sink>,
}

impl Writer {
    /// Creates a history that only its owner can read. Fails if `path` exists.
    pub fn create(path: &Path, header: &Header) -> io::Result<(Writer, Journals)> {
        Writer::with_journal_size(path, header, JOURNAL_SIZE)
    }

    pub(crate) fn with_journal_size(
        path: &Path,
        header: &Header,
        size: usize,
    ) -> io::Result<(Writer, Journals)> {
        let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(path)?;
        let start = || {
            let sink = Arc::new(Sink::new(file)?);
            sink.append(Packed::plain(BlockType::HEADER, &header::encode(header)?)?)?;
            let journals = Journals::new(&sink, size)?;
            Ok((Writer { sink }, journals))
        };
        // The stump would be of no use, and would block the next attempt.
        start().inspect_err(|_| _ = fs::remove_file(path))
    }

    /// A fourth journal, for kept files. Call this once, before anything else is written.
    pub fn kept(&self) -> io::Result<KeptWriter> {
        KeptWriter::new(&self.sink, KEPT_JOURNAL_SIZE)
    }

    /// Appends classes, in order of definition and before any event that refers to them.
    pub fn write_classes(&self, classes: &[Arc<Class>]) -> io::Result<()> {
        let mut payload = Vec::new();
        for (written, next) in (1..).zip(classes) {
            class::encode(next, &mut payload);
            if payload.len() >= CLASS_BLOCK_SIZE || written == classes.len() {
                self.sink.append(Packed::compressed(BlockType::CLASSES, &payload)?)?;
                payload.clear();
            }
        }
        Ok(())
    }

    /// Whether a block is on its way to the file at this moment.
    pub fn is_writing(&self) -> bool {
        self.sink.is_writing()
    }

    /// The writer of the history's events. Use one only: the blocks of a second are refused.
    pub fn events(&self) -> EventWriter {
        EventWriter::new(self.sink.clone())
    }

    /// Appends the index and the trailer. Later writes are ignored, so flush the [`EventWriter`] first.
    ///
    /// Fails, and leaves a cut history, unless all journals are closed or dropped.
    pub fn finish(&self, ending: Ending) -> io::Result<()> {
        self.sink.finish(ending)
    }
}
