//! The lines that `parse --json` and `lockset` print for the original's events.

use std::io::{self, Write};

use serde::Serialize;
use wiretap_history::original::{Event, InstructionId, Object, Operation, Place, Thread};

use super::Spelling;
use super::counter::kind_name;
use super::spelling::{self, text};
use crate::listing::Locksets;

#[derive(Default, Serialize)]
struct Line {
    thread: Thread,
    order: i32,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<Thread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<String>,
}

/// Appends an event as a JSON object.
pub fn write_json(
    spelling: &Spelling,
    event: &Event,
    instruction: Option<InstructionId>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let mut line = Line {
        thread: event.thread,
        order: event.order,
        kind: kind_name(&event.operation),
        instruction: instruction.map(|id| text(|out| spelling.instruction(id, out))),
        ..Line::default()
    };
    let field = |id| Some(text(|out| spelling.field(id, out)));
    match event.operation {
        Operation::Begin | Operation::End | Operation::Branch => {}
        Operation::Synch(mark) => line.value = Some(mark.to_string()),
        Operation::Fork(other) | Operation::Join(other) => line.other = Some(other),
        Operation::Request(monitor) | Operation::Acquire(monitor) | Operation::Release(monitor) => {
            line.object = Some(monitor)
        }
        Operation::Enter(receiver, method) => {
            line.object = Some(receiver).filter(|&receiver| receiver != 0);
            line.method = Some(text(|out| spelling.method(method, out)));
        }
        Operation::Read(place, value) | Operation::Write(place, value) => {
            line.value = Some(text(|out| spelling::value(value, out)));
            match place {
                Place::Static(id) => line.field = field(id),
                Place::Field(owner, id) => (line.object, line.field) = (Some(owner), field(id)),
                Place::Element(array, index) => (line.object, line.index) = (Some(array), Some(index)),
            }
        }
    }
    Ok(serde_json::to_writer(out, &line)?)
}

/// Writes the line of the event at `index`, and moves past it.
pub fn write_lockset(
    locksets: &mut Locksets,
    spelling: &Spelling,
    index: u64,
    event: &Event,
    out: &mut impl Write,
) -> io::Result<()> {
    let thread = event.thread as u32;
    let spelled = || text(|out| spelling.event(event, out));
    locksets.write(thread, &locksets.shows_events().then(spelled).unwrap_or_default(), out)?;
    match event.operation {
        Operation::Acquire(monitor) => locksets.acquire(thread, monitor.into(), index, || {
            (text(|out| spelling::object(monitor, out)), spelled())
        }),
        Operation::Release(monitor) => locksets.release(thread, monitor.into()),
        _ => {}
    }
    Ok(())
}
