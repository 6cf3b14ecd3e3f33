//! Wiretap's events, names and history files. `docs/history-format.md` describes the bytes.

mod any_history;
mod bulk;
mod call_stack;
mod checkpoint;
mod coded;
mod detail;
mod error;
mod event;
mod format;
mod header;
mod launch;
mod names;
mod note;
pub mod original;
mod peek;
mod pending_frames;
mod read;
mod run_log;
pub mod steering;
mod tables;
#[cfg(test)]
mod tests;
mod write;

use std::path::{Path, PathBuf};

pub use any_history::AnyHistory;
pub use call_stack::{CallStack, Frame};
pub use checkpoint::{Checkpoint, MonitorEntry, ThreadState};
pub use detail::{Detail, Role};
pub use error::{Error, Problem};
pub use event::{Batch, Event, Kind, Kinds, MethodId, ObjectId, Position, SiteId, ThreadId};
pub use header::{Header, InputScope, PointScope, Threads};
pub use launch::*;
pub use names::{Class, FieldId, LoaderId, Member, MemberRef, Names, Operation, Site, Text, ValueType};
pub use note::*;
pub use peek::Upcoming;
pub use pending_frames::CallFollower;
pub use read::{EventReader, History, InputReader, ScheduleReader, Section, Turns};
pub use run_log::{Ending, HandOver, Input, Kept, Reason, Source};
pub use tables::{TABLES, TableLines};
pub use write::{EventWriter, InputWriter, Journals, KeptWriter, NoteWriter, ScheduleWriter, Writer};

/// The name of the history in an output folder.
pub const FILE_NAME: &str = "wiretap.hist";

/// The history that `path` means: itself, or the one in that folder.
fn file_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() }
}
