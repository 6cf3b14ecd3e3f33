//! The layout of the original Java agent: a bare stream of events, name tables, and each thread's instructions.
//!
//! [`Reader`] streams the events, [`Program`] names their ids, and [`Instructions`] says where each happened.
//! [`Translator`] makes such events of Wiretap's own.

mod event;
mod instructions;
mod object_numbers;
mod program;
mod reader;
#[cfg(test)]
mod tests;
mod translator;
mod wire;

use std::path::{Path, PathBuf};

pub use event::{Event, FieldId, InstructionId, MethodId, Object, Operation, Place, Thread, Value};
pub use instructions::Instructions;
pub use program::{NameTable, Program};
pub use reader::Reader;
pub use translator::Translator;

/// The folder that holds a stream of instruction ids for each thread, named by its number.
pub const INSTRUCTIONS_FOLDER: &str = "instructions";
/// The instruction of an event that has none.
pub const NO_INSTRUCTION: InstructionId = -1;

/// The format has no end mark, so Wiretap keeps an empty file at this path until `history` is whole.
pub fn unfinished_mark(history: &Path) -> PathBuf {
    history.with_added_extension("unfinished")
}
