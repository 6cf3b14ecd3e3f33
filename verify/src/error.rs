//! What can be wrong with the input or the installation.

use std::io;
use std::path::PathBuf;

/// Why a verification cannot start.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant is documented by its message")]
pub enum Error {
    #[error(
        "no SMT solver is on the PATH: install Z3, cvc5, CVC4 or Yices 2, for example with `apt-get install z3`"
    )]
    NoSolver,
    #[error("the solver {0} was not found: install it, or give its path")]
    MissingSolver(PathBuf),
    #[error("cannot {action} {path}")]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error(transparent)]
    Source(SourceError),
    #[error("the sources do not compile")]
    Javac { messages: String },
    #[error(transparent)]
    Classes(#[from] wiretap_classpath::Error),
    #[error("{0}")]
    Invalid(String),
}

/// A syntax or type error.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}:{column}: {message}")]
pub struct SourceError {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) column: usize,
    pub(crate) text: String,
    pub(crate) message: String,
}

impl Error {
    /// The lines to show under the message.
    pub fn quotation(&self) -> Vec<String> {
        const MARGIN: usize = 100;
        match self {
            Self::Source(SourceError { line, column, text, .. }) => {
                let skipped = column.saturating_sub(MARGIN);
                let shown: String = text.chars().skip(skipped).take(2 * MARGIN).collect();
                let indent = column - skipped;
                vec![
                    format!("{line:5} | {}", shown.replace('\t', " ").trim_end()),
                    format!("      | {:>indent$}", '^'),
                ]
            }
            Self::Javac { messages } => messages.lines().map(|line| line.replace('\t', " ")).collect(),
            _ => Vec::new(),
        }
    }
}
