//! Streams the events of a history through one buffer.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::wire::{self, HEAD, LONGEST};
use super::{Event, INSTRUCTIONS_FOLDER, Instructions, Operation, unfinished_mark};
use crate::{Error, FILE_NAME, Problem};

const BUFFER_SIZE: usize = 128 << 10;

/// The events of one of the original's histories, in order. Ends after its first error.
///
/// A history that lacks its end gives all its whole events and then [`Problem::Cut`].
pub struct Reader {
    source: Box<dyn Read + Send>,
    path: PathBuf,
    /// Whether the files beside `path` belong to this history.
    is_in_folder: bool,
    /// Has [`LONGEST`] spare bytes, so that every event can be decoded from that many.
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    /// Where the buffer starts in the history.
    buffer_offset: u64,
    events: u64,
    has_ended: bool,
}

impl Reader {
    /// Opens a history, or the one in a folder.
    pub fn open(path: &Path) -> Result<Reader, Error> {
        let path = crate::file_in(path);
        let file = File::open(&path).map_err(|error| Error { path: path.clone(), problem: error.into() })?;
        let reader = Reader { is_in_folder: true, ..Reader::new(file, &path)? };
        // Only its company tells a run without events from any other empty file.
        if reader.end == 0 && !path.with_file_name(INSTRUCTIONS_FOLDER).is_dir() {
            return Err(reader.error(Problem::Empty));
        }
        Ok(reader)
    }

    /// Reads a history from a stream, which errors call `name`. Only a cut inside an event can be noticed there.
    pub fn new(source: impl Read + Send + 'static, name: &Path) -> Result<Reader, Error> {
        let mut reader = Reader {
            source: Box::new(source),
            path: name.into(),
            is_in_folder: false,
            buffer: vec![0; BUFFER_SIZE + LONGEST].into(),
            start: 0,
            end: 0,
            buffer_offset: 0,
            events: 0,
            has_ended: false,
        };
        reader.fill(HEAD)?;
        // There is no magic number, but threads count up from 0, and no text starts with a zero.
        if reader.buffer[0] != 0 || wire::size(reader.buffer[HEAD - 1]).is_none() {
            return Err(reader.error(Problem::NotAHistory));
        }
        Ok(reader)
    }

    /// The file's path, or the stream's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds the history; `None` for a stream.
    pub fn folder(&self) -> Option<&Path> {
        self.path.parent().filter(|_| self.is_in_folder)
    }

    /// How many bytes the events so far have taken.
    pub fn offset(&self) -> u64 {
        self.buffer_offset + self.start as u64
    }

    /// The size of the next event, which is then in the buffer; `None` at the end of a whole history.
    #[cold]
    fn fetch(&mut self) -> Result<Option<usize>, Error> {
        match self.fill(HEAD)? {
            0 => return self.require_whole().map(|()| None),
            1..HEAD => {}
            _ => {
                let size = wire::size(self.buffer[HEAD - 1]);
                let size = size.ok_or_else(|| self.damaged("no kind of event has this tag"))?;
                if self.fill(size)? >= size {
                    return Ok(Some(size));
                }
            }
        }
        Err(self.cut("it ends inside the next"))
    }

    /// Moves what is unread to the front, and reads until that is `wanted` bytes or there are no more.
    fn fill(&mut self, wanted: usize) -> Result<usize, Error> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.buffer_offset, self.start, self.end) = (self.offset(), 0, self.end - self.start);
        while self.end < wanted {
            match self.source.read(&mut self.buffer[self.end..BUFFER_SIZE]) {
                Ok(0) => break,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.error(error.into())),
            }
        }
        Ok(self.end)
    }

    /// A cut between two events shows only in the files around the history.
    fn require_whole(&self) -> Result<(), Error> {
        let Some(folder) = self.folder() else { return Ok(()) };
        if fs::exists(unfinished_mark(&self.path)).unwrap_or(false) {
            return Err(self.cut("its run did not finish writing it"));
        }
        if self.path.ends_with(FILE_NAME) && Instructions::in_folder(folder).total() > self.events {
            return Err(self.cut("the instruction streams beside it go on"));
        }
        Ok(())
    }

    fn cut(&self, reason: &'static str) -> Error {
        self.error(Problem::Cut { events: self.events, reason })
    }

    fn damaged(&self, reason: &'static str) -> Error {
        self.error(Problem::Damaged { offset: self.offset(), reason })
    }

    fn error(&self, problem: Problem) -> Error {
        Error { path: self.path.clone(), problem }
    }

    #[inline]
    fn read(&mut self) -> Result<Option<Event>, Error> {
        /// What a stretch of zeros decodes to, as after a power cut.
        const ZEROS: Event = Event { thread: 0, order: 0, operation: Operation::Synch(0) };
        let size = match wire::size(self.buffer[self.start + HEAD - 1]) {
            Some(size) if size <= self.end - self.start => Some(size),
            _ => self.fetch()?,
        };
        let Some(size) = size else { return Ok(None) };
        let event =
            wire::decode(self.buffer[self.start..].first_chunk().expect("the buffer has spare bytes"));
        if event == ZEROS && self.events > 0 {
            return Err(self.damaged("there are zeros in place of an event"));
        }
        self.start += size;
        self.events += 1;
        Ok(Some(event))
    }
}

impl Iterator for Reader {
    type Item = Result<Event, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let next = self.read().transpose();
        self.has_ended = !matches!(next, Some(Ok(_)));
        next
    }
}
