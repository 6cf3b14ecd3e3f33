//! Adds events to the history that the agent writes.

use std::io;

use wiretap_history::{Batch, EventWriter, Kind, Kinds, Names};

use crate::{Outputs, Recorder};

struct OwnFormat {
    kinds: Kinds,
    /// `None` once an event has found no room.
    events: Option<EventWriter>,
    /// How many more events to log, if there is a limit.
    room: Option<u64>,
}

pub fn create(outputs: &Outputs, room: Option<u64>) -> io::Result<Box<dyn Recorder>> {
    let history = outputs.history.ok_or_else(|| io::Error::other("the run has no history"))?;
    Ok(Box::new(OwnFormat { kinds: outputs.history_kinds, events: Some(history.events()), room }))
}

impl Recorder for OwnFormat {
    fn accepts(&self) -> Kinds {
        self.kinds
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        let Some(events) = &mut self.events else { return Ok(()) };
        let Some(room) = &mut self.room else { return events.push(batch, names) };
        let first_beyond = batch.events.iter().position(|event| {
            event.kind() != Kind::Point && room.checked_sub(1).map(|left| *room = left).is_none()
        });
        let Some(end) = first_beyond else { return events.push(batch, names) };
        events.push(Batch { events: &batch.events[..end], ..batch }, names)?;
        events.stop_early()?;
        self.events = None;
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.events.as_mut().map_or(Ok(()), EventWriter::flush)
    }
}
