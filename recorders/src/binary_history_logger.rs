//! Puts every event into `wiretap.hist`.

use std::io;

use wiretap_history::{Batch, EventWriter, Kinds, Names};

use crate::{Outputs, Recorder};

struct BinaryHistoryLogger {
    kinds: Kinds,
    events: EventWriter,
}

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    let history = outputs.history.ok_or_else(|| io::Error::other("the run has no history"))?;
    Ok(Box::new(BinaryHistoryLogger { kinds: outputs.history_kinds, events: history.events() }))
}

impl Recorder for BinaryHistoryLogger {
    fn accepts(&self) -> Kinds {
        self.kinds
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        self.events.push(batch, names)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.events.flush()
    }
}
