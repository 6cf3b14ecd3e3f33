//! Opens a history without knowing its format, from a file, a folder or a stream.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::format::preamble::MAGIC;
use crate::{Error, History, Problem, original};

/// A history in one of the two formats.
pub enum AnyHistory {
    /// Wiretap's.
    Own(History),
    /// The original agent's.
    Original(original::Reader),
}

impl AnyHistory {
    /// Opens a history, the one in a folder, or the one that comes through a named pipe.
    pub fn open(path: &Path) -> Result<AnyHistory, Error> {
        let path = crate::file_in(path);
        let problem = match History::open(&path) {
            Ok(history) => return Ok(AnyHistory::Own(history)),
            Err(error) => error.problem,
        };
        match problem {
            Problem::NotAHistory if !path.is_file() => match File::open(&path) {
                Ok(stream) => AnyHistory::from_stream(stream, &path),
                Err(error) => Err(Error { path, problem: error.into() }),
            },
            Problem::NotAHistory | Problem::Empty => original::Reader::open(&path).map(AnyHistory::Original),
            problem => Err(Error { path, problem }),
        }
    }

    /// Reads a stream, which errors call `name`.
    ///
    /// Wiretap's own format has its index at the end, so it goes to a nameless temporary file first.
    pub fn from_stream(mut stream: impl Read + Send + 'static, name: &Path) -> Result<AnyHistory, Error> {
        let failed = |error| Error { path: name.into(), problem: Problem::Io(error) };
        let mut first = Vec::new();
        stream.by_ref().take(1).read_to_end(&mut first).map_err(failed)?;
        if first.is_empty() {
            return Err(Error { path: name.into(), problem: Problem::Empty });
        }
        let is_own = first == MAGIC[..1];
        let mut stream = io::Cursor::new(first).chain(stream);
        if !is_own {
            return original::Reader::new(stream, name).map(AnyHistory::Original);
        }
        let mut copy =
            || tempfile::tempfile().and_then(|mut file| io::copy(&mut stream, &mut file).map(|_| file));
        let explained =
            |error: io::Error| io::Error::other(format!("copying it to a temporary file: {error}"));
        History::of_file(copy().map_err(explained).map_err(failed)?, name).map(AnyHistory::Own)
    }

    /// Whether a history of either format can start with this byte. No UTF-8 text does.
    pub(crate) fn can_start_with(byte: u8) -> bool {
        byte == 0 || byte == MAGIC[0]
    }
}
