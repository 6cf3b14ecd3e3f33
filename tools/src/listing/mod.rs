//! Turns events into lines of text or JSON.

mod locksets;
mod template;

use std::collections::hash_map::Entry;
use std::io::Write;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_history::{Batch, Event, Kind, Names, Position, ThreadId, Threads};

pub use locksets::Locksets;
use template::Template;

/// The form of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Words separated by spaces.
    Text,
    /// One JSON object.
    Json,
}

/// Lists a history's events, given in order from its start.
pub struct Listing<'a> {
    names: &'a Names,
    threads: Threads,
    style: Style,
    position: Position,
    /// By [`wiretap_history::Event::tag`], which fixes everything in a line but its numbers.
    templates: FxHashMap<u32, Template>,
}

impl<'a> Listing<'a> {
    /// A listing that stands before the first event.
    pub fn new(names: &'a Names, threads: Threads, style: Style) -> Listing<'a> {
        Listing { names, threads, style, position: Position::default(), templates: FxHashMap::default() }
    }

    /// Writes a line for each event of `batch`, in many small pieces.
    pub fn write(&mut self, batch: Batch, out: &mut impl Write) -> Result<()> {
        for event in batch.events {
            if event.kind() != Kind::Point {
                self.write_one(self.position, batch.thread, event, out)?;
            }
            self.position.advance(event);
        }
        Ok(())
    }

    /// Writes the line of one event, from anywhere in the history.
    #[inline]
    pub fn write_one(
        &mut self,
        at: Position,
        thread: ThreadId,
        event: &Event,
        out: &mut impl Write,
    ) -> Result<()> {
        let template = match self.templates.entry(event.tag) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Template::new(event, self.names, self.threads, self.style)?),
        };
        Ok(template.fill(at, thread, event, out)?)
    }
}
