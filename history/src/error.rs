//! Why a history cannot be read.

use std::io;
use std::path::PathBuf;

/// A history that cannot be read, or not to its end.
#[derive(Debug, thiserror::Error)]
#[error("{} {problem}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a history. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// There is no such file.
    #[error("does not exist")]
    Missing,
    /// The file has no bytes.
    #[error("is empty")]
    Empty,
    /// The file is something else.
    #[error("is not a Wiretap history")]
    NotAHistory,
    /// The file is cut so early that it tells nothing. A later cut is not an error.
    #[error("is cut before the end of its header")]
    CutInHeader,
    /// A history in the original agent's format lacks the end of its run.
    #[error("was cut after {events} events: {reason}")]
    Cut {
        /// How many whole events it holds.
        events: u64,
        /// What gave it away.
        reason: &'static str,
    },
    /// The file is in this version of the format, which a later release introduced.
    #[error("is in version {0} of the history format, and needs a newer Wiretap")]
    NewerVersion(u32),
    /// The file holds something that a later release introduced, and that cannot be skipped.
    #[error("holds an unknown {0}, and needs a newer Wiretap")]
    NewerFeature(&'static str),
    /// The bytes are not those that were written.
    #[error("is damaged at byte {offset}: {reason}")]
    Damaged {
        /// Where the damaged block or event starts.
        offset: u64,
        /// What gave it away.
        reason: &'static str,
    },
    /// The operating system refused.
    #[error("cannot be read: {0}")]
    Io(io::Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Problem {
        match error.kind() {
            io::ErrorKind::NotFound => Problem::Missing,
            _ => Problem::Io(error),
        }
    }
}

/// A [`Problem`] as a decoder sees it, without knowing where its bytes came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    Damaged(&'static str),
    Unknown(&'static str),
}

impl Flaw {
    /// The problem of a file that has this flaw in the block at `offset`.
    pub fn at(self, offset: u64) -> Problem {
        match self {
            Flaw::Damaged(reason) => Problem::Damaged { offset, reason },
            Flaw::Unknown(feature) => Problem::NewerFeature(feature),
        }
    }
}
