//! Why a class cannot be had.

use std::io;
use std::path::{Path, PathBuf};

/// The result of opening a class path or loading from it.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in a class path, or in a class on it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant is documented by its message")]
pub enum Error {
    #[error("cannot read {}: {reason}", path.display())]
    Unreadable { path: PathBuf, reason: String },
    #[error("no JDK found: set JAVA_HOME, or put java on the PATH")]
    NoJdk,
    #[error("{} is not a JDK: it has neither lib/modules nor rt.jar", home.display())]
    NotAJdk { home: PathBuf },
    #[error("class {name} is not on the class path")]
    NotFound { name: String },
    #[error("class {name} is malformed: {fault}")]
    Malformed { name: String, fault: wiretap_bytecode::Error },
    #[error("the file for class {name} holds class {found}")]
    WrongName { name: String, found: String },
    #[error("class {name} inherits from itself, or through more than {limit} levels")]
    Circular { name: String, limit: usize },
}

impl Error {
    pub(crate) fn unreadable(path: &Path, reason: io::Error) -> Self {
        Self::Unreadable { path: path.into(), reason: reason.to_string() }
    }
}
