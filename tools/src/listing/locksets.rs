//! Lists the monitors that an event's thread held before it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde_json::json;
use wiretap_history::{Batch, Kind, ObjectId, ThreadId};

use super::{Listing, Style};
use crate::printable;

/// The width of an event that is shown before its locks.
const EVENT_COLUMNS: usize = 60;

/// Follows the monitors of a history in either format.
pub struct Locksets {
    style: Style,
    shows_events: bool,
    held: FxHashMap<ThreadId, BTreeMap<ObjectId, Held>>,
    /// The index of the next event of Wiretap's own.
    next_index: u64,
}

struct Held {
    levels: u64,
    is_given_up_to_wait: bool,
    /// Its part of a line.
    entry: String,
}

impl Locksets {
    /// No monitor is held yet. `shows_events` puts each event before its locks.
    pub fn new(style: Style, shows_events: bool) -> Locksets {
        Locksets { style, shows_events, held: FxHashMap::default(), next_index: 0 }
    }

    /// Writes a line for each of Wiretap's own events in `batch`. `listing` spells them, and moves along.
    pub fn write_own(&mut self, batch: Batch, listing: &mut Listing, out: &mut impl Write) -> Result<()> {
        let (thread, mut line) = (batch.thread, Vec::new());
        for event in batch.events {
            let (kind, monitor) = (event.kind(), event.object);
            line.clear();
            if self.shows_events || kind == Kind::Acquire {
                listing.write(Batch { thread, events: std::slice::from_ref(event) }, &mut line)?;
            } else {
                listing.position.advance(event);
            }
            if kind == Kind::Point {
                continue;
            }
            let spelled = str::from_utf8(&line)?.trim_end_matches('\n');
            self.write(thread, spelled, out)?;
            match kind {
                Kind::Acquire => {
                    self.acquire(thread, monitor, self.next_index, || (format!("#{monitor}"), spelled.into()))
                }
                Kind::Release => self.release(thread, monitor),
                Kind::Wait | Kind::Wake => {
                    if let Some(held) = self.held.get_mut(&thread).and_then(|held| held.get_mut(&monitor)) {
                        held.is_given_up_to_wait = kind == Kind::Wait;
                    }
                }
                _ => {}
            }
            self.next_index += 1;
        }
        Ok(())
    }

    pub(crate) fn shows_events(&self) -> bool {
        self.shows_events
    }

    /// Writes the line of an event of `thread`.
    pub(crate) fn write(&self, thread: ThreadId, event: &str, out: &mut impl Write) -> io::Result<()> {
        match (self.style, self.shows_events) {
            (Style::Text, false) => {}
            (Style::Text, true) => write!(out, "{event:EVENT_COLUMNS$} - ")?,
            (Style::Json, false) => out.write_all(br#"{"locks":["#)?,
            (Style::Json, true) => write!(out, r#"{{"event":{},"locks":["#, printable::json(&event))?,
        }
        let held = self.held.get(&thread).into_iter().flat_map(BTreeMap::values);
        for (at, held) in held.filter(|held| !held.is_given_up_to_wait).enumerate() {
            out.write_all(if at > 0 { b"," } else { b"" })?;
            out.write_all(held.entry.as_bytes())?;
        }
        out.write_all(if self.style == Style::Json { b"]}\n" } else { b"\n" })
    }

    /// Notes the acquire at `index`. If it is the outermost, `spell` gives the monitor and the event as text.
    pub(crate) fn acquire(
        &mut self,
        thread: ThreadId,
        monitor: ObjectId,
        index: u64,
        spell: impl FnOnce() -> (String, String),
    ) {
        let outermost = || {
            let (name, acquire) = spell();
            let entry = match self.style {
                Style::Text => format!("({name},{index:5} | {acquire})"),
                Style::Json => {
                    printable::json(&json!({"object": monitor, "index": index, "acquire": acquire}))
                }
            };
            Held { levels: 0, is_given_up_to_wait: false, entry }
        };
        self.held.entry(thread).or_default().entry(monitor).or_insert_with(outermost).levels += 1;
    }

    /// A release of what is not held changes nothing; `check` reports it.
    pub(crate) fn release(&mut self, thread: ThreadId, monitor: ObjectId) {
        let Some(held) = self.held.get_mut(&thread) else { return };
        match held.get_mut(&monitor) {
            Some(Held { levels: levels @ 2.., .. }) => *levels -= 1,
            _ => _ = held.remove(&monitor),
        }
    }
}
