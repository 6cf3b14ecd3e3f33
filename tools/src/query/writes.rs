//! Finds the writes of a field, reading backwards a section at a time.

use std::sync::Arc;

use anyhow::{Context, Result};
use wiretap_findings::Frame;
use wiretap_findings::frames::{self, Spot};
use wiretap_history::{
    CallStack, Checkpoint, Event, History, Kind, Names, ObjectId, Position, Section, ThreadId,
};

use super::filter::Ids;
use super::{FieldChoice, Moment, read_each};
use crate::subject::{Field, UnknownSubject};
use crate::value::Value;

/// One write of the field.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// Its event's position.
    pub position: Position,
    /// Who wrote.
    pub thread: ThreadId,
    /// Whose field it is; 0 if that is static.
    pub object: ObjectId,
    /// What was written.
    pub value: Value,
    /// The thread's traced methods, innermost first.
    pub stack: Vec<Frame>,
}

/// A write as it is found. Those of one loop share their stack.
struct Sighting {
    position: Position,
    thread: ThreadId,
    event: Event,
    stack: Arc<CallStack>,
}

/// The writes of one field up to a moment.
pub struct WriteSearch<'a> {
    names: &'a Names,
    sites: Ids,
    object: Option<ObjectId>,
    horizon: Position,
    /// Latest first.
    sections: Vec<Section>,
}

impl<'a> WriteSearch<'a> {
    /// Looks at `field` of `object`, or of every object.
    pub fn new(
        events: &History,
        names: &'a Names,
        field: &FieldChoice,
        object: Option<ObjectId>,
        moment: Moment,
    ) -> Result<WriteSearch<'a>> {
        let (sites, horizon): (Ids, _) = (field.sites().collect(), moment.horizon());
        let mut sections = events.sections()?;
        sections.retain(|section| section.position() < horizon && !sites.is_empty());
        sections.reverse();
        Ok(WriteSearch { names, sites, object, horizon, sections })
    }

    /// How many sections may have to be read.
    pub fn sections(&self) -> usize {
        self.sections.len()
    }

    /// The writes, latest first. Only what is taken is looked for. `on_section` is told of each one that was read.
    pub fn writes(&self, on_section: impl Fn()) -> impl Iterator<Item = Result<Write>> {
        let sections = read_each(&self.sections, |section| self.sightings(section));
        sections.inspect(move |_| on_section()).flat_map(|found| {
            let (sightings, error) = found.map_or_else(|error| (Vec::new(), Some(error)), |all| (all, None));
            sightings.into_iter().rev().map(|sighting| self.describe(sighting)).chain(error.map(Err))
        })
    }

    #[inline]
    fn matches(&self, event: &Event) -> bool {
        self.sites.contains(event.subject())
            && event.kind() == Kind::WriteField
            && self.object.is_none_or(|object| object == event.object)
    }

    /// Most sections have no such write, and following stacks costs more than decoding twice the few that have.
    fn has_any(&self, section: &Section) -> Result<bool> {
        let mut batches = section.events();
        while let Some(batch) = batches.next()? {
            if batch.events.iter().any(|event| self.matches(event)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sightings(&self, section: &Section) -> Result<Vec<Sighting>> {
        let mut found: Vec<Sighting> = Vec::new();
        if !self.has_any(section)? {
            return Ok(found);
        }
        let (Checkpoint { mut position, mut threads, .. }, mut batches) =
            (section.checkpoint()?, section.events());
        while let Some(batch) = batches.next()? {
            let state = threads.entry(batch.thread).or_default();
            for event in batch.events {
                if position >= self.horizon {
                    return Ok(found);
                }
                if self.matches(event) {
                    let same = found.last().map(|last| &last.stack).filter(|&last| **last == state.stack);
                    let stack = same.cloned().unwrap_or_else(|| Arc::new(state.stack.clone()));
                    found.push(Sighting { position, thread: batch.thread, event: *event, stack });
                }
                state.apply(event, self.names);
                position.advance(event);
            }
        }
        Ok(found)
    }

    fn describe(&self, Sighting { position, thread, event, stack }: Sighting) -> Result<Write> {
        let field = Field::at(event.subject(), self.names).context(UnknownSubject(event.kind()))?;
        Ok(Write {
            position,
            thread,
            object: event.object,
            value: Value { of_type: field.of_type, bits: event.value },
            stack: frames::of_stack(&stack, Spot::Site(event.subject()), self.names),
        })
    }
}
