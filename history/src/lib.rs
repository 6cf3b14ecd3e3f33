//! Wiretap's events, names and history files. `docs/history-format.md` describes the bytes.

mod call_stack;
mod event;
mod header;
mod names;
mod run_log;

pub use call_stack::{CallStack, Frame};
pub use event::{Batch, Event, Kind, Kinds, MethodId, ObjectId, Position, SiteId, ThreadId};
pub use header::{Header, Launch, PointScope, Threads};
pub use names::{Class, FieldId, LoaderId, Member, MemberRef, Names, Operation, Site, Text, ValueType};
pub use run_log::{Ending, HandOver, Input, Note, Reason, Source};
